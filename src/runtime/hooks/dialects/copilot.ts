import { asRecord, asString, isRecord } from "../../../base/values.ts";
import type { HookEvent, Verdict } from "../call.ts";
import {
  contextIn,
  type Dialect,
  failure,
  listedNames,
  matchesName,
  matchesOccasion,
  parseAnswer,
  textOf,
} from "./dialect.ts";

export const COPILOT_EVENTS = new Map<string, HookEvent>([
  ["sessionStart", "SessionStart"],
  ["sessionEnd", "SessionEnd"],
  ["userPromptSubmitted", "UserPromptSubmit"],
  ["preToolUse", "PreToolUse"],
  ["permissionRequest", "PermissionRequest"],
  ["postToolUse", "PostToolUse"],
  ["postToolUseFailure", "PostToolUseFailure"],
  ["subagentStart", "SubagentStart"],
  ["subagentStop", "SubagentStop"],
  ["preCompact", "PreCompact"],
  ["notification", "Notification"],
  ["agentStop", "Stop"],
]);

const TOOL_NAMES = new Map([
  ["Bash", "bash"],
  ["Read", "view"],
  ["Write", "create"],
  ["Edit", "edit"],
  ["Glob", "glob"],
  ["Grep", "grep"],
  ["WebFetch", "web_fetch"],
  ["Agent", "task"],
  ["Skill", "skill"],
]);

const INPUT_KEYS: [neutral: string, own: string][] = [
  ["file_path", "path"],
  ["content", "file_text"],
  ["old_string", "old_str"],
  ["new_string", "new_str"],
];

export const copilotDialect: Dialect = {
  trigger(name) {
    const event = COPILOT_EVENTS.get(name);
    return event && { event };
  },

  toolsOf: (matcher) =>
    listedNames(matcher)?.map((name) => [...TOOL_NAMES].find(([, own]) => own === name)?.[0] ?? name),

  matches: ({ matcher }, call) =>
    call.tool_name === undefined ? matchesOccasion(matcher, call) : matchesName(matcher, [toolName(call.tool_name)]),

  encode(_script, call) {
    const { tool_name: tool, tool_input: input = {}, tool_response: response } = call;
    return {
      sessionId: call.session_id,
      timestamp: Date.now(),
      cwd: call.cwd,
      source: call.source === "startup" ? "new" : call.source,
      reason: call.reason,
      prompt: call.prompt,
      agentName: call.agent_type,
      transcriptPath: call.transcript_path,
      error: call.error,
      ...(tool && { toolName: toolName(tool), toolArgs: renameKeys(input, INPUT_KEYS) }),
      ...(response !== undefined && { toolResult: { resultType: "success", textResultForLlm: textOf(response) } }),
    };
  },

  decode(script, output) {
    const answer = parseAnswer(output.stdout) ?? {};
    const verdict = readAnswer({ ...answer, ...asRecord(answer.hookSpecificOutput) }, script.event);
    if (output.exitCode === 0 || verdict.decision === "deny") return verdict;
    // In this dialect, any failure before a tool stops the tool.
    if (script.event !== "PreToolUse") return failure(script, output);
    return { decision: "deny", reason: output.stderr.trim() || `Blocked by a hook of ${script.package}` };
  },
};

function readAnswer(answer: Record<string, unknown>, event: HookEvent): Verdict {
  const word = answer.permissionDecision ?? answer.behavior;
  const keepsGoing = answer.decision === "block" && event.endsWith("Stop");
  const ownToNeutral = INPUT_KEYS.map(([neutral, own]): [string, string] => [own, neutral]);
  return {
    decision: word === "deny" || keepsGoing ? "deny" : word === "ask" ? "ask" : undefined,
    reason: asString(answer.permissionDecisionReason ?? answer.message ?? answer.reason),
    context: contextIn(answer),
    updatedInput: isRecord(answer.modifiedArgs) ? renameKeys(answer.modifiedArgs, ownToNeutral) : undefined,
  };
}

function toolName(tool: string): string {
  return TOOL_NAMES.get(tool) ?? tool.replace(/^mcp__(.+?)__/, "$1-");
}

function renameKeys(input: Record<string, unknown>, names: [from: string, to: string][]): Record<string, unknown> {
  const renamed = new Map(names);
  return Object.fromEntries(Object.entries(input).map(([key, value]) => [renamed.get(key) ?? key, value]));
}
