import { asRecord, asString } from "../../base/values.ts";
import { denyInsteadOfAsking, type HookCall, isToolEvent } from "../../runtime/hooks/call.ts";
import { claudeAnswer } from "../../runtime/hooks/dialects/claude.ts";
import { type NativeTool, nativeInput, neutralToolCall, withAbsolutePath } from "../../runtime/hooks/native-tools.ts";
import type { HookProtocol } from "../../runtime/hooks/serve.ts";

export const GROK_TOOLS: NativeTool[] = [
  ["Bash", "run_terminal_command"],
  ["Bash", "monitor"],
  ["Read", "read_file", { target_file: "file_path" }],
  ["Write", "write"],
  ["Edit", "search_replace"],
  ["Grep", "grep"],
  ["Glob", "list_dir", { target_directory: "path" }],
  ["WebFetch", "web_fetch"],
  ["WebSearch", "web_search"],
  ["LSP", "lsp"],
  ["Agent", "spawn_subagent"],
];

/** They only serve other tools, so no subagent's list names them. */
const UNFENCED = ["search_tool", "todo_write", "get_command_or_subagent_output", "kill_command_or_subagent"];

const TOO_LARGE = "This input is too large for the hooks to check. Split it into smaller calls.";

/** Grok answers to Claude Code's dialect, and asks in its own words. */
export const grokProtocol: HookProtocol = {
  decode(payload, event) {
    // Stop fires once more when the session ends.
    if (event === "Stop" && payload.reason !== "end_turn") return [];
    const subagent = asString(payload.subagentType);
    if (subagent && ["UserPromptSubmit", "Stop", "SessionEnd"].includes(event)) return [];
    const tool = String(payload.toolName);
    const call = {
      ...(payload as HookCall),
      hook_event_name: event,
      agent_type: UNFENCED.includes(tool) ? undefined : subagent,
      stop_hook_active: payload.stopHookActive,
      last_assistant_message: payload.lastAssistantMessage,
      notification_type: payload.notificationType,
      source: payload.source === "new" ? "startup" : payload.source === "load" ? "resume" : payload.source,
    } as HookCall;
    if (!isToolEvent(event)) return [call];
    const input = asRecord(payload.toolInput);
    const neutral = isServerTool(tool)
      ? { tool_name: `mcp__${tool}`, tool_input: isWrapped(input) ? asRecord(input.tool_input) : input }
      : neutralToolCall(GROK_TOOLS, tool, input);
    const { output_for_prompt: stdout, exit_code } = asRecord(payload.toolResult);
    const tool_response = stdout === undefined ? payload.toolResult : { stdout, stderr: "", exit_code };
    return [withAbsolutePath({ ...call, ...neutral, tool_response })];
  },

  encode(verdict, event, payload) {
    if (event !== "PreToolUse") return claudeAnswer(event, verdict);
    if (payload.toolInputTruncated) return claudeAnswer(event, { decision: "deny", reason: TOO_LARGE });
    // With permissions bypassed, Grok may answer a hook's question by itself.
    const { updatedInput, ...rest } =
      payload.permissionMode === "bypassPermissions" ? denyInsteadOfAsking(verdict) : verdict;
    const input = asRecord(payload.toolInput);
    const tool = String(payload.toolName);
    const rewritten =
      updatedInput &&
      (isServerTool(tool) && isWrapped(input)
        ? { tool_input: updatedInput }
        : nativeInput(GROK_TOOLS, tool, updatedInput));
    return claudeAnswer(event, {
      ...rest,
      decision: rest.halt ? "deny" : rest.decision,
      updatedInput: rewritten && { ...input, ...rewritten },
    });
  },
};

function isServerTool(name: string): boolean {
  return name.includes("__");
}

/** A server's tool is called through `use_tool`, which has its input inside its own. */
function isWrapped(input: Record<string, unknown>): boolean {
  return "tool_name" in input && "tool_input" in input;
}
