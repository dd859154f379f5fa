import { asRecord, asString, isRecord } from "../../../base/values.ts";
import { canBlock, HOOK_EVENTS, type HookEvent, type Verdict } from "../call.ts";
import { contextIn, type Dialect, failure, listedNames, matchesName, matchesOccasion, parseAnswer } from "./dialect.ts";

/** Retired names, and those of hooks written for Codex, which shares this dialect. */
const FORMER_NAMES: Record<string, string[]> = {
  Agent: ["Task", "spawn_agent"],
  Edit: ["MultiEdit", "apply_patch"],
  Write: ["apply_patch"],
};
const PLAIN_TEXT_IS_CONTEXT: HookEvent[] = ["SessionStart", "UserPromptSubmit"];
const DECISIONS = new Map<unknown, Verdict["decision"]>([
  ["allow", "allow"],
  ["approve", "allow"],
  ["ask", "ask"],
  ["deny", "deny"],
  ["block", "deny"],
]);

export const claudeDialect: Dialect = {
  trigger(name) {
    const event = HOOK_EVENTS.find((known) => known === name);
    return event && { event };
  },

  toolsOf: (matcher) => listedNames(matcher)?.flatMap(currentToolNames),

  matches({ matcher }, call) {
    const tool = call.tool_name;
    if (tool === undefined) return matchesOccasion(matcher, call);
    return matchesName(matcher, [tool, ...(Object.hasOwn(FORMER_NAMES, tool) ? (FORMER_NAMES[tool] ?? []) : [])]);
  },

  encode: (_script, call) => ({ transcript_path: "", ...call }),

  decode(script, output) {
    const answer = parseAnswer(output.stdout);
    const verdict = answer ? readAnswer(answer) : {};
    if (output.exitCode === 2) {
      const reason = output.stderr.trim() || verdict.reason || `Blocked by a hook of ${script.package}`;
      return canBlock(script.event) || script.event.startsWith("PostTool")
        ? { decision: "deny", reason }
        : { message: reason };
    }
    if (output.exitCode !== 0) return verdict.decision === "deny" ? verdict : failure(script, output);
    if (!answer && PLAIN_TEXT_IS_CONTEXT.includes(script.event)) return { context: output.stdout.trim() };
    return verdict;
  },
};

export function currentToolNames(name: string): string[] {
  const current = Object.keys(FORMER_NAMES).filter((tool) => FORMER_NAMES[tool]?.includes(name));
  return current.length > 0 ? current : [name];
}

function readAnswer(answer: Record<string, unknown>): Verdict {
  const specific = asRecord(answer.hookSpecificOutput);
  const permission = asRecord(specific.decision);
  const decisions = [specific.permissionDecision, permission.behavior, answer.decision].map((word) =>
    DECISIONS.get(word),
  );
  return {
    decision: decisions.includes("deny") ? "deny" : decisions.find(Boolean),
    reason: asString(specific.permissionDecisionReason ?? permission.message ?? answer.reason ?? answer.stopReason),
    context: contextIn(answer),
    message: asString(answer.systemMessage),
    updatedInput: isRecord(specific.updatedInput) ? specific.updatedInput : undefined,
    halt: answer.continue === false,
  };
}

/** A verdict as a hook of this dialect would print it, for the agents that listen to that. */
export function claudeAnswer(event: HookEvent, verdict: Verdict): Record<string, unknown> {
  const { decision, context, updatedInput } = verdict;
  const reason = verdict.reason ?? (decision === "deny" ? "Blocked by a hook" : undefined);
  const specific = {
    additionalContext: context,
    ...(event === "PreToolUse" && {
      permissionDecision: decision,
      permissionDecisionReason: decision && reason,
      updatedInput,
    }),
    ...(event === "PermissionRequest" &&
      decision &&
      decision !== "ask" && { decision: { behavior: decision, message: reason } }),
  };
  const blocksAtTopLevel = decision === "deny" && event !== "PreToolUse" && event !== "PermissionRequest";
  return {
    ...(blocksAtTopLevel && { decision: "block", reason }),
    ...(verdict.halt && { continue: false, stopReason: reason }),
    ...(Object.values(specific).some(Boolean) && { hookSpecificOutput: { hookEventName: event, ...specific } }),
    systemMessage: verdict.message,
  };
}
