import { Link } from "@tanstack/react-router";
import { withChanges } from "../search.ts";
import { buttonClass } from "./button.tsx";
import { Icon } from "./icon.tsx";

interface SheetLinkProps {
  /** The query parameter that opens the sheet. */
  opens: "add" | "new";
  look: "primary" | "plain";
  children: string;
}

export function SheetLink({ opens, look, children }: SheetLinkProps) {
  return (
    <Link to="." search={withChanges({ [opens]: true })} className={buttonClass(look)}>
      <Icon name="plus" />
      {children}
    </Link>
  );
}
