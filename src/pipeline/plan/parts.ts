// The parts that work on every agent, and what to say of those that stay behind.
import { join } from "node:path";
import { unique } from "../../base/values.ts";
import type { PlacedPart } from "../../model/agent/placed.ts";
import type { Draft } from "../../model/agent/plan.ts";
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

export function partsOf(draft: Draft, kind: PartKind): PlacedPart[] {
  return draft.parts.filter((part) => part.kind === kind && part.format === draft.format && !part.problem);
}

/** Gives the folders for the agent's PATH. */
export function planCommonParts(draft: Draft): string[] {
  const usable = draft.parts.filter(({ problem }) => !problem);
  for (const part of usable) {
    if (part.kind === "option") planOption(draft, part);
    if (part.kind === "library") draft.deliver(part, "native");
  }
  const programs = draft.ejection ? [] : usable.filter(({ kind }) => kind === "program");
  for (const program of programs) draft.deliver(program, "native", program.name);
  return unique(programs.map(({ from }) => join(from.tree.dir, "bin")));
}

export function whyLeftOut({ kind, format, problem }: PlacedPart, draft: Draft): string {
  if (problem) return problem;
  if (draft.ejection && (kind === "program" || format === draft.format)) return "only a launch can bring it";
  const loss = LOSSES[kind];
  return `it is loaded only by ${(format && HOMES[format]) ?? "its own agent"}${loss ? `, so ${loss}` : ""}`;
}

function planOption(draft: Draft, part: PlacedPart): void {
  const option = part.from.options?.find(({ key }) => key === part.name);
  if (!option) return;
  const isAsked = isLeftToAgent(option, part, draft);
  draft.deliver(part, isAsked ? "native" : "converted", isAsked ? option.key : option.variable);
  if (isAsked) draft.note(part, `set it in the agent, or as the variable ${option.variable}`);
  else if (draft.givenOptions[option.variable] || draft.ejection)
    draft.note(part, `it is taken from ${option.variable}`);
  else if (option.isRequired && option.fallback === undefined)
    draft.degrade(part, `it has no value; set ${option.variable}`);
  else
    draft.note(
      part,
      `it ${option.fallback === undefined ? "is empty" : "has its default"} until you set ${option.variable}`,
    );
}
