// Where an author's words no longer hold on this agent, and no rewriting mends them.
import { unique } from "../../base/values.ts";
import type { Placed } from "../../model/agent/placed.ts";
import type { Draft } from "../../model/agent/plan.ts";
import type { Command } from "../../model/package/items.ts";
import { GEMINI_WORDS } from "../read/tool-names.ts";
import { hasAuthorsNames, isWrittenFor } from "./names.ts";

const GEMINI_TOOL = new RegExp(String.raw`\b(?:${Object.keys(GEMINI_WORDS).join("|")})\b`, "g");
/** Those of Claude Code's tools whose work a model cannot do with another. */
const CLAUDE_TOOL = /\b(?:AskUserQuestion|EnterPlanMode|ExitPlanMode)\b/g;

export function reportLostWords(draft: Draft): void {
  const { skill, command, subagent, rule } = draft.items;
  for (const item of [...skill, ...command, ...subagent, ...rule]) {
    if (isWrittenFor(item, draft.format)) continue;
    const named = item.body.match(item.format === "gemini" ? GEMINI_TOOL : CLAUDE_TOOL) ?? [];
    for (const tool of unique(named).filter((one) => !draft.naming.tools?.[GEMINI_WORDS[one] ?? one]))
      draft.omit(item, `it names the tool \`${tool}\`, for which agentpack knows no counterpart in this agent`);
  }
  if (!draft.ejection) for (const item of command.filter(hasAuthorsNames)) reportSpelling(draft, item);
}

function reportSpelling(draft: Draft, command: Placed<Command>): void {
  const { full, inner } = draft.names.of(command);
  if (full.endsWith(command.ownName) || inner !== command.slug) return;
  const loss = command.ownName.includes(":") ? "without its group, in lower case" : "in lower case, with dashes";
  draft.omit(command, `you call it by its name ${loss}`);
}
