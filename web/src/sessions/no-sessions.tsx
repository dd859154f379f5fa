import { Link } from "@tanstack/react-router";
import { withChanges } from "../search.ts";
import { buttonClass } from "../ui/button.tsx";
import { Empty } from "../ui/feedback.tsx";
import { Icon } from "../ui/icon.tsx";

export function NewSessionLink({ look, children }: { look: "primary" | "plain"; children: string }) {
  return (
    <Link to="." search={withChanges({ new: true })} className={buttonClass(look)}>
      <Icon name="plus" />
      {children}
    </Link>
  );
}

export function NoSessions() {
  return (
    <Empty
      icon="terminal"
      title="No agent is running"
      command="agentpack claude"
      action={<NewSessionLink look="primary">Start a session</NewSessionLink>}
    >
      Launch one from a terminal in your project and it appears here. You can then type in either place.
    </Empty>
  );
}
