// The neutral model of a hook call. It borrows Claude Code's words, which most published hooks already speak.

export const HOOK_EVENTS = [
  "SessionStart",
  "UserPromptSubmit",
  "PreToolUse",
  "PermissionRequest",
  "PostToolUse",
  "PostToolUseFailure",
  "SubagentStart",
  "SubagentStop",
  "PreCompact",
  "PostCompact",
  "Notification",
  "Stop",
  "SessionEnd",
] as const;
export type HookEvent = (typeof HOOK_EVENTS)[number];

export function isToolEvent(event: HookEvent): boolean {
  return event.includes("ToolUse") || event === "PermissionRequest";
}

/** Whether a hook's objection at this event changes what the agent does. */
export function canBlock(event: HookEvent): boolean {
  return ["UserPromptSubmit", "PreToolUse", "PermissionRequest", "Stop", "SubagentStop"].includes(event);
}

export interface HookCall {
  hook_event_name: HookEvent;
  session_id: string;
  cwd: string;
  /** `Bash`, `Read`, `Write`, `Edit`, `Glob`, `Grep`, `Agent`, `mcp__<server>__<tool>`, or the agent's own name. */
  tool_name?: string;
  /** `command` for the shell; `file_path`, `content`, `old_string` and `new_string` for files. */
  tool_input?: Record<string, unknown>;
  tool_response?: unknown;
  prompt?: string;
  /** Why the session starts: `startup`, `resume`, `clear` or `compact`. */
  source?: string;
  /** The subagent that is acting, if one is. */
  agent_type?: string;
  agent_id?: string;
  stop_hook_active?: boolean;
  last_assistant_message?: string;
  /** The event is not really taking place, but the agent listens now: no script runs, and held context is handed over. */
  onlyCollects?: boolean;
  [other: string]: unknown;
}

/** What hooks made of a call. An empty verdict is "no objection", which is not an approval. */
export interface Verdict {
  /** At `Stop`, "deny" keeps the agent working; after a tool, it is feedback for the model. */
  decision?: "allow" | "ask" | "deny";
  reason?: string;
  /** For the model. */
  context?: string;
  /** For the user. */
  message?: string;
  /** Replaces the tool's input, in neutral keys. */
  updatedInput?: Record<string, unknown>;
  /** Ends the whole turn, with `reason`. */
  halt?: boolean;
}

const STRENGTH = [undefined, "allow", "ask", "deny"];

/** The strongest objection wins, and all texts are kept. */
export function combineVerdicts(verdicts: Verdict[]): Verdict {
  const decision = verdicts
    .map((verdict) => verdict.decision)
    .sort((a, b) => STRENGTH.indexOf(b) - STRENGTH.indexOf(a))[0];
  const joined = (texts: (string | undefined)[]) => [...new Set(texts.filter(Boolean))].join("\n\n") || undefined;
  return {
    decision,
    reason: joined(verdicts.map((verdict) => (verdict.decision === decision || verdict.halt ? verdict.reason : ""))),
    context: joined(verdicts.map((verdict) => verdict.context)),
    message: joined(verdicts.map((verdict) => verdict.message)),
    updatedInput: verdicts.findLast((verdict) => verdict.updatedInput)?.updatedInput,
    halt: verdicts.some((verdict) => verdict.halt) || undefined,
  };
}

/** The reason of a deny or a halt, if the verdict is one. */
export function objectionOf({ decision, halt, reason }: Verdict): string | undefined {
  return decision === "deny" || halt ? reason || "Blocked by a hook" : undefined;
}

/** For an event at which the agent takes nothing but text. */
export function textForModel(verdict: Verdict): string | undefined {
  return [objectionOf(verdict), verdict.context].filter(Boolean).join("\n\n") || undefined;
}

/** For an agent that cannot put a hook's question to the user: going ahead unasked would lose the objection. */
export function denyInsteadOfAsking(verdict: Verdict): Verdict {
  if (verdict.decision !== "ask") return verdict;
  return {
    ...verdict,
    decision: "deny",
    reason: `A hook wants the user to confirm this first. ${verdict.reason ?? ""}`.trim(),
  };
}
