import type { Placed } from "../../model/agent/placed.ts";
import { slugOf } from "../../pipeline/read/slugs.ts";

const TEMPLATE = /\$ARGUMENTS|\$\d|\{\{|!`/;

/** Codex's installer makes a skill of each command that has a description and no placeholder, and drops the others. */
export function installedName(item: Placed): string | undefined {
  const isTaken = item.kind === "command" && !!item.fields.description && !TEMPLATE.test(item.body);
  return isTaken ? slugOf(`source-command-${item.ownName}`) : undefined;
}
