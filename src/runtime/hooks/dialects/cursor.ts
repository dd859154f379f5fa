import { readFileSync } from "node:fs";
import { asString, isRecord } from "../../../base/values.ts";
import { canBlock, type HookCall } from "../call.ts";
import {
  contextIn,
  type Dialect,
  failure,
  listedNames,
  matchesAll,
  matchesName,
  matchesOccasion,
  matchesPattern,
  parseAnswer,
  type Trigger,
  textOf,
} from "./dialect.ts";

const TRIGGERS = new Map<string, Trigger>([
  ["sessionStart", { event: "SessionStart" }],
  ["sessionEnd", { event: "SessionEnd" }],
  ["beforeSubmitPrompt", { event: "UserPromptSubmit" }],
  ["preToolUse", { event: "PreToolUse" }],
  ["postToolUse", { event: "PostToolUse" }],
  ["postToolUseFailure", { event: "PostToolUseFailure" }],
  ["beforeShellExecution", { event: "PreToolUse", tools: ["Bash"] }],
  ["afterShellExecution", { event: "PostToolUse", tools: ["Bash"] }],
  ["beforeMCPExecution", { event: "PreToolUse", tools: ["mcp__"] }],
  ["afterMCPExecution", { event: "PostToolUse", tools: ["mcp__"] }],
  ["beforeReadFile", { event: "PreToolUse", tools: ["Read"] }],
  ["afterFileEdit", { event: "PostToolUse", tools: ["Edit", "Write"] }],
  ["subagentStart", { event: "SubagentStart" }],
  ["subagentStop", { event: "SubagentStop" }],
  ["preCompact", { event: "PreCompact" }],
  ["afterAgentResponse", { event: "Stop" }],
  ["stop", { event: "Stop" }],
]);

const TOOL_NAMES = new Map([
  ["Bash", "Shell"],
  ["Edit", "Write"],
  ["Write", "Write"],
  ["Agent", "Task"],
]);

export const cursorDialect: Dialect = {
  trigger: (name) => TRIGGERS.get(name),

  toolsOf: (matcher) =>
    listedNames(matcher)?.flatMap((name) => {
      if (name.startsWith("MCP:")) return ["mcp__"];
      const neutral = [...TOOL_NAMES].flatMap(([ours, theirs]) => (theirs === name ? [ours] : []));
      return neutral.length > 0 ? neutral : [name];
    }),

  matches({ name, matcher }, call) {
    const tool = call.tool_name;
    if (tool === undefined) return matchesOccasion(matcher, call);
    if (
      TRIGGERS.get(name)?.tools?.some((only) => tool === only || (only === "mcp__" && tool.startsWith(only))) === false
    ) {
      return false;
    }
    if (name.endsWith("ShellExecution"))
      return matchesAll(matcher) || matchesPattern(matcher, textOf(call.tool_input?.command));
    return matchesName(matcher, [toolName(tool), serverTool(tool)]);
  },

  encode: ({ name }, call, projectDir) => ({
    hook_event_name: name,
    conversation_id: call.session_id,
    session_id: call.session_id,
    generation_id: call.turn_id ?? call.session_id,
    workspace_roots: [projectDir],
    transcript_path: call.transcript_path || null,
    ...detailsOf(name, call),
  }),

  decode(script, output) {
    const answer = parseAnswer(output.stdout) ?? {};
    const reason = asString(
      answer.agent_message ?? answer.agentMessage ?? answer.user_message ?? answer.userMessage ?? answer.reason,
    );
    if (script.name === "afterAgentResponse") return output.exitCode === 0 ? {} : failure(script, output);
    if (answer.followup_message) return { decision: "deny", reason: textOf(answer.followup_message) };

    const objects =
      output.exitCode === 2 || answer.permission === "deny" || answer.decision === "deny" || answer.continue === false;
    if (objects && canBlock(script.event) && !script.event.endsWith("Stop")) {
      return { decision: "deny", reason: reason ?? (output.stderr.trim() || `Blocked by a hook of ${script.package}`) };
    }
    if (output.exitCode !== 0) return failure(script, output);
    // "allow" is how these hooks say that they have no objection, so it is not passed on as an approval.
    return {
      ...(answer.permission === "ask" && { decision: "ask", reason }),
      context: contextIn(answer, answer.additional_context),
      updatedInput: isRecord(answer.updated_input) ? answer.updated_input : undefined,
    };
  },
};

function toolName(tool: string): string {
  return tool.startsWith("mcp__") ? `MCP:${serverTool(tool)}` : (TOOL_NAMES.get(tool) ?? tool);
}

function serverTool(tool: string): string {
  return tool.replace(/^mcp__.+?__/, "");
}

function detailsOf(name: string, call: HookCall): Record<string, unknown> {
  const { cwd, tool_name: tool = "", tool_input: input = {}, tool_response: response } = call;
  switch (name) {
    case "beforeShellExecution":
      return { command: input.command, cwd };
    case "afterShellExecution":
      return {
        command: input.command,
        output: isRecord(response) ? textOf(response.stdout ?? response) : textOf(response),
      };
    case "beforeMCPExecution":
      return { tool_name: serverTool(tool), tool_input: JSON.stringify(input) };
    case "afterMCPExecution":
      return { tool_name: serverTool(tool), tool_input: JSON.stringify(input), result_json: textOf(response) };
    case "beforeReadFile":
      return { file_path: input.file_path, content: contentOf(input.file_path), attachments: [] };
    case "afterFileEdit":
      return {
        file_path: input.file_path,
        edits: [{ old_string: input.old_string ?? "", new_string: input.new_string ?? input.content ?? "" }],
      };
    case "beforeSubmitPrompt":
      return { prompt: call.prompt, attachments: [] };
    case "afterAgentResponse":
      return { text: call.last_assistant_message ?? "" };
    case "stop":
    case "subagentStop":
      return { status: "completed", loop_count: call.stop_hook_active ? 1 : 0, subagent_type: call.agent_type };
    case "preToolUse":
    case "postToolUse":
    case "postToolUseFailure":
      return {
        tool_name: toolName(tool),
        tool_input: input,
        tool_use_id: call.tool_use_id,
        tool_output: response === undefined ? undefined : textOf(response),
        error_message: call.error,
        cwd,
      };
    default:
      return { subagent_type: call.agent_type, trigger: call.trigger, reason: call.reason };
  }
}

function contentOf(file: unknown): string {
  try {
    return readFileSync(String(file), "utf8");
  } catch {
    // The agent's own read will fail too, and say why.
    return "";
  }
}
