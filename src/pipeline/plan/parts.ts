// The parts that work on every agent, and what to say of those that stay behind.
import { join } from "node:path";
import { unique } from "../../base/values.ts";
import type { PlacedPart } from "../../model/agent/placed.ts";
import type { PlanBuilder } from "../../model/agent/plan.ts";
import type { PackageFormat } from "../../model/package/items.ts";
import type { PartKind } from "../../model/package/parts.ts";
import { isLeftToAgent } from "./variables.ts";

const LOSSES: Partial<Record<PartKind, string>> = {
  policy: "your own permission settings alone decide on each call",
  "excluded-tool": "the tool stays available",
  "output-style": "the agent keeps its own style",
  monitor: "nothing watches in the background",
  channel: "its server cannot send messages into the session",
};
const HOMES: Partial<Record<PackageFormat, string>> = { claude: "Claude Code", gemini: "Gemini CLI", pi: "pi" };

export function partsOf(builder: PlanBuilder, kind: PartKind): PlacedPart[] {
  return builder.parts.filter((part) => part.kind === kind && part.format === builder.format && !part.problem);
}

/** Gives the folders for the agent's PATH. */
export function planCommonParts(builder: PlanBuilder): string[] {
  const usable = builder.parts.filter(({ problem }) => !problem);
  for (const part of usable) {
    if (part.kind === "option") planOption(builder, part);
    if (part.kind === "library") builder.deliver(part, "native");
  }
  const programs = builder.ejection ? [] : usable.filter(({ kind }) => kind === "program");
  for (const program of programs) builder.deliver(program, "native", program.name);
  return unique(programs.map(({ from }) => join(from.tree.dir, "bin")));
}

export function whyLeftOut({ kind, format, problem }: PlacedPart, builder: PlanBuilder): string {
  if (problem) return problem;
  if (builder.ejection && (kind === "program" || format === builder.format)) return "only a launch can bring it";
  const loss = LOSSES[kind];
  return `it is loaded only by ${(format && HOMES[format]) ?? "its own agent"}${loss ? `, so ${loss}` : ""}`;
}

function planOption(builder: PlanBuilder, part: PlacedPart): void {
  const option = part.from.options?.find(({ key }) => key === part.name);
  if (!option) return;
  const isAsked = isLeftToAgent(option, part, builder);
  builder.deliver(part, isAsked ? "native" : "converted", isAsked ? option.key : option.variable);
  if (isAsked) builder.note(part, `set it in the agent, or as the variable ${option.variable}`);
  else if (builder.givenOptions[option.variable] || builder.ejection)
    builder.note(part, `it is taken from ${option.variable}`);
  else if (option.isRequired && option.fallback === undefined)
    builder.degrade(part, `it has no value; set ${option.variable}`);
  else
    builder.note(
      part,
      `it ${option.fallback === undefined ? "is empty" : "has its default"} until you set ${option.variable}`,
    );
}
