import { writeDocument } from "../../base/frontmatter.ts";
import { unique } from "../../base/values.ts";
import type { Placed } from "../../model/agent/placed.ts";
import type { Draft } from "../../model/agent/plan.ts";
import type { Subagent } from "../../model/package/items.ts";
import { isWrittenFor } from "../../pipeline/plan/names.ts";
import { descriptionOf, localize, localizeFields } from "../../pipeline/plan/references.ts";
import { fenceOf, splitToolRule, toolLimits } from "../../pipeline/plan/tools.ts";
import type { Fence } from "../../runtime/hooks/table.ts";
import { COMPANIONS, TOOLS } from "./tools.ts";

/** Gives a fence where Copilot's own list of tools cannot say all of the subagent's limits. */
export function placeSubagent(draft: Draft, subagent: Placed<Subagent>, file: string): Fence | undefined {
  const { inner, full } = draft.names.of(subagent);
  const body = localize(subagent.body, subagent, draft);
  const common = {
    description: descriptionOf(subagent, draft),
    // Without this, a subagent sees no rules.
    "include-custom-instructions": true,
  };
  const { allowed, denied } = toolLimits(draft, subagent);
  const rules = allowed?.map(splitToolRule);
  // Copilot's own list may name tools that have no neutral name.
  if (
    isWrittenFor(subagent, draft.format) &&
    !subagent.readOnly &&
    denied.length === 0 &&
    !rules?.some(({ specifier }) => specifier)
  ) {
    draft.writeItem(
      subagent,
      file,
      writeDocument({ ...common, ...localizeFields(subagent.fields, subagent, draft) }, body),
    );
    draft.asPublished.add(subagent);
    draft.deliver(subagent, "native", full);
    return undefined;
  }
  const tools = rules && unique(rules.map(({ tool }) => tool));
  draft.writeItem(
    subagent,
    file,
    writeDocument({ name: inner, ...common, tools: tools && unique(tools.flatMap(ownNames)) }, body),
  );
  draft.deliver(subagent, tools || denied.length > 0 ? "converted" : "native", full);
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
