import { type ErrorComponentProps, Link } from "@tanstack/react-router";
import { Button, buttonClass } from "../ui/button.tsx";
import { Empty } from "../ui/feedback.tsx";
import { useTitle } from "../ui/layout.tsx";

export function NotFoundPage() {
  useTitle("Not found");
  const home = (
    <Link to="/sessions" className={buttonClass()}>
      Go to sessions
    </Link>
  );
  return (
    <div className="flex min-h-[80dvh] flex-1">
      <Empty icon="search" title="There is no such page" action={home} />
    </div>
  );
}

/** Most often the gateway was upgraded or stopped, and a part of the app could not be fetched. */
export function CrashPage({ error }: ErrorComponentProps) {
  return (
    <div role="alert" className="flex flex-1">
      <Empty
        icon="error"
        title="This page could not be shown"
        action={<Button onClick={() => location.reload()}>Reload</Button>}
      >
        {String(error)}
      </Empty>
    </div>
  );
}
