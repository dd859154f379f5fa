import { resolve } from "node:path";
import { asRecord, asString } from "../../base/values.ts";
import {
  denyInsteadOfAsking,
  type HookCall,
  type HookEvent,
  objectionOf,
  textForModel,
  type Verdict,
} from "../../runtime/hooks/call.ts";
import { parseAnswer } from "../../runtime/hooks/dialects/dialect.ts";
import type { HookProtocol } from "../../runtime/hooks/serve.ts";

/** Cursor names a server's tool without its server. */
export const ANY_SERVER = "mcp__unknown__";

const TOOLS = new Map([
  ["Shell", "Bash"],
  ["Task", "Agent"],
]);

/** Every answer is a JSON object, since anything else from a permission hook blocks the call. */
export const cursorProtocol: HookProtocol = {
  decode(payload, event) {
    const wasCutShort = event === "Stop" && (payload.status ?? "completed") !== "completed";
    return wasCutShort ? [] : [callOf(payload, event)];
  },
  encode: (verdict, event) => answerOf(denyInsteadOfAsking(verdict), event),
};

function callOf(payload: Record<string, unknown>, event: HookEvent): HookCall {
  const root = Array.isArray(payload.workspace_roots) ? asString(payload.workspace_roots[0]) : undefined;
  const cwd = asString(payload.cwd) || root || "";
  const tool = asString(payload.tool_name);
  return {
    hook_event_name: event,
    session_id: asString(payload.conversation_id ?? payload.session_id) ?? "",
    transcript_path: asString(payload.transcript_path) ?? "",
    cwd,
    ...(tool && toolOf(tool, objectOf(payload.tool_input) ?? {}, cwd)),
    tool_use_id: payload.tool_use_id,
    tool_response: responseOf(payload.tool_output),
    error: payload.error_message,
    prompt: asString(payload.prompt),
    agent_type: asString(payload.subagent_type),
    trigger: payload.trigger,
    reason: payload.reason,
    ...(event === "SessionStart" && { source: "startup" }),
    ...(event.endsWith("Stop") && { stop_hook_active: Number(payload.loop_count) > 0 }),
  };
}

function toolOf(tool: string, input: Record<string, unknown>, cwd: string): Partial<HookCall> {
  if (tool.startsWith("MCP:")) return { tool_name: ANY_SERVER + tool.slice("MCP:".length), tool_input: input };
  const file = ["Read", "Write", "Delete"].includes(tool) && asString(input.file_path ?? input.path);
  if (!file) return { tool_name: TOOLS.get(tool) ?? tool, tool_input: input };
  // `Write` stands for edits too, and then the new text is the whole file.
  const text = input.new_string ?? input.content ?? input.contents;
  return {
    tool_name: tool === "Write" && "old_string" in input ? "Edit" : tool,
    tool_input: {
      ...(tool === "Write" && { content: text, new_string: text }),
      ...input,
      file_path: resolve(cwd, file),
    },
  };
}

function responseOf(output: unknown): unknown {
  const response = objectOf(output);
  return response ? { stdout: response.output, ...response } : output;
}

function objectOf(value: unknown): Record<string, unknown> | undefined {
  return typeof value === "string" ? parseAnswer(value) : value ? asRecord(value) : undefined;
}

function answerOf(verdict: Verdict, event: HookEvent): Record<string, unknown> {
  const objection = objectionOf(verdict);
  switch (event) {
    case "PreToolUse":
    case "PermissionRequest":
      if (objection) return { permission: "deny", user_message: objection, agent_message: objection };
      return { permission: verdict.decision, updated_input: verdict.updatedInput };
    case "UserPromptSubmit":
      if (objection) return { continue: false, user_message: objection };
      return { continue: true };
    case "PostToolUse":
    case "SessionStart":
      return { additional_context: textForModel(verdict) };
    case "Stop":
    case "SubagentStop":
      return { followup_message: verdict.halt ? undefined : objection };
    default:
      return {};
  }
}
