import { writeDocument } from "../../base/frontmatter.ts";
import { unique } from "../../base/values.ts";
import type { Placed } from "../../model/agent/placed.ts";
import type { PlanBuilder } from "../../model/agent/plan.ts";
import type { Subagent } from "../../model/package/items.ts";
import { isWrittenFor } from "../../pipeline/plan/names.ts";
import { descriptionOf, localize, localizeFields } from "../../pipeline/plan/references.ts";
import { fenceOf, splitToolRule, toolLimits } from "../../pipeline/plan/tools.ts";
import type { Fence } from "../../runtime/hooks/table.ts";
import { COMPANIONS, TOOLS } from "./tools.ts";

/** Gives a fence where Copilot's own list of tools cannot say all of the subagent's limits. */
export function placeSubagent(builder: PlanBuilder, subagent: Placed<Subagent>, file: string): Fence | undefined {
  const { inner, full } = builder.names.of(subagent);
  const body = localize(subagent.body, subagent, builder);
  const common = {
    description: descriptionOf(subagent, builder),
    // Without this, a subagent sees no rules.
    "include-custom-instructions": true,
  };
  const { allowed, denied } = toolLimits(builder, subagent);
  const rules = allowed?.map(splitToolRule);
  // Copilot's own list may name tools that have no neutral name.
  if (
    isWrittenFor(subagent, builder.format) &&
    !subagent.readOnly &&
    denied.length === 0 &&
    !rules?.some(({ specifier }) => specifier)
  ) {
    builder.writeItem(
      subagent,
      file,
      writeDocument({ ...common, ...localizeFields(subagent.fields, subagent, builder) }, body),
    );
    builder.asPublished.add(subagent);
    builder.deliver(subagent, "native", full);
    return undefined;
  }
  const tools = rules && unique(rules.map(({ tool }) => tool));
  builder.writeItem(
    subagent,
    file,
    writeDocument({ name: inner, ...common, tools: tools && unique(tools.flatMap(ownNames)) }, body),
  );
  builder.deliver(subagent, tools || denied.length > 0 ? "converted" : "native", full);
  const unknown = subagent.tools && tools?.filter((tool) => ownNames(tool).length === 0);
  if (unknown?.length) builder.note(subagent, `the agent has no ${unknown.join(", ")}`);

  // In a list, `edit` grants `create` as well, and `apply_patch` does the work of both.
  const isExact =
    denied.length === 0 &&
    !rules?.some(({ specifier }) => specifier !== undefined) &&
    tools?.includes("Edit") === tools?.includes("Write");
  const fence = isExact ? undefined : fenceOf(builder, subagent, false);
  if (!fence) return undefined;
  builder.note(subagent, "a hook holds it to its tools");
  const companions = Object.values(COMPANIONS).flatMap((names) => names.map((tool) => ({ tool })));
  return { ...fence, allowed: fence.allowed && [...fence.allowed, ...companions] };
}

function ownNames(tool: string): string[] {
  const [, server, name = "*"] = /^mcp__(.+?)(?:__(.+))?$/.exec(tool) ?? [];
  if (server) return [`${server}/${name}`];
  return Object.hasOwn(TOOLS, tool) ? (TOOLS[tool] ?? []) : [];
}
