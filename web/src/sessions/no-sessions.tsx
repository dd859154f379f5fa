import { Empty } from "../ui/feedback.tsx";
import { SheetLink } from "../ui/sheet-link.tsx";

export function NoSessions() {
  return (
    <Empty
      icon="terminal"
      title="No agent is running"
      command="agentpack claude"
      action={
        <SheetLink opens="new" look="primary">
          Start a session
        </SheetLink>
      }
    >
      Launch one from a terminal in your project and it appears here. You can then type in either place.
    </Empty>
  );
}
