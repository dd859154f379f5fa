import { writeDocument } from "../../base/frontmatter.ts";
import { unique } from "../../base/values.ts";
import type { Fence } from "../../hooks/table.ts";
import type { Subagent } from "../../model/items.ts";
import type { Draft, Placed } from "../../model/plan.ts";
import { localize } from "../../plan/references.ts";
import { fenceOf, splitToolRule, toolLimits } from "../../plan/tools.ts";
import { COMPANIONS, TOOLS } from "./tools.ts";

/** Gives a fence where Copilot's own list of tools cannot say all of the subagent's limits. */
export function placeSubagent(draft: Draft, subagent: Placed<Subagent>, file: string): Fence | undefined {
  const { allowed, denied } = toolLimits(draft, subagent);
  const rules = allowed?.map(splitToolRule);
  const tools = rules && unique(rules.map(({ tool }) => tool));
  const fields = {
    name: subagent.alias,
    description: localize(subagent.description, subagent, draft),
    tools: tools && unique(tools.flatMap(ownNames)),
    // Without this, a subagent sees no rules.
    "include-custom-instructions": true,
  };
  draft.writeItem(subagent, file, writeDocument(fields, localize(subagent.body, subagent, draft)));
  draft.deliver(subagent, tools || denied.length > 0 ? "converted" : "native", draft.naming.qualifier + subagent.alias);
  if (subagent.model && subagent.model !== "inherit")
    draft.drop(subagent, "model", `it uses the session's model in place of \`${subagent.model}\``);
  const unknown = subagent.tools && tools?.filter((tool) => ownNames(tool).length === 0);
  if (unknown?.length) draft.note(subagent, `the agent has no ${unknown.join(", ")}`);

  // In a list, `edit` grants `create` as well, and `apply_patch` does the work of both.
  const isExact =
    denied.length === 0 &&
    !rules?.some(({ specifier }) => specifier !== undefined) &&
    tools?.includes("Edit") === tools?.includes("Write");
  const fence = isExact ? undefined : fenceOf(draft, subagent, false);
  if (!fence) return undefined;
  draft.note(subagent, "a hook holds it to its tools");
  const companions = Object.values(COMPANIONS).flatMap((names) => names.map((tool) => ({ tool })));
  return { ...fence, allowed: fence.allowed && [...fence.allowed, ...companions] };
}

function ownNames(tool: string): string[] {
  const [, server, name = "*"] = /^mcp__(.+?)(?:__(.+))?$/.exec(tool) ?? [];
  if (server) return [`${server}/${name}`];
  return Object.hasOwn(TOOLS, tool) ? (TOOLS[tool] ?? []) : [];
}
