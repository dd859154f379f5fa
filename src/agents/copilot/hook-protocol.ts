import { resolve } from "node:path";
import { asRecord, asString } from "../../base/values.ts";
import type { HookCall, HookEvent, Verdict } from "../../runtime/hooks/call.ts";
import { callsOfPatch } from "../../runtime/hooks/patch.ts";
import type { HookProtocol } from "../../runtime/hooks/serve.ts";
import { TOOLS } from "./tools.ts";

type Fields = Record<string, unknown>;

const NEUTRAL_KEYS = new Map([
  ["path", "file_path"],
  ["file_text", "content"],
  ["old_str", "old_string"],
  ["new_str", "new_string"],
  ["agent_type", "subagent_type"],
]);
const OWN_KEYS = new Map([...NEUTRAL_KEYS].map(([own, neutral]) => [neutral, own]));
/** A server's tool may have keys of the same names, which are its own. */
const RENAMING_TOOLS = ["view", "create", "edit", "task"];

export const copilotProtocol: HookProtocol = { decode, encode };

function decode(payload: Fields, event: HookEvent): HookCall[] {
  const { parentAgentId, toolName, toolArgs = payload.toolInput, toolResult } = payload;
  // Copilot fires these for a subagent's task and end as well, which have events of their own.
  if (parentAgentId && (event === "UserPromptSubmit" || event === "Stop")) return [];
  const call: HookCall = {
    hook_event_name: event,
    session_id: String(parentAgentId ?? payload.sessionId),
    cwd: String(payload.cwd),
    transcript_path: payload.transcriptPath ?? "",
    source: payload.source === "new" ? "startup" : asString(payload.source),
    prompt: asString(payload.prompt),
    agent_type: asString(payload.agentType ?? payload.agentName),
    agent_id: asString(payload.agentId),
    stop_hook_active: event.endsWith("Stop") ? payload.stop_hook_active === true : undefined,
    last_assistant_message: asString(payload.response),
    tool_response: asRecord(toolResult).textResultForLlm,
    ...pick(payload, ["error", "reason", "trigger", "message", "title", "notification_type"]),
  };
  if (typeof toolName !== "string") return [call];

  const args = asRecord(toolArgs);
  const patch = toolName === "apply_patch" ? String(args.input ?? args.patch ?? toolArgs) : "";
  const changes = callsOfPatch(patch, call);
  if (changes.length > 0) return changes;
  const input = renameKeys(toolName, args, NEUTRAL_KEYS);
  if (RENAMING_TOOLS.includes(toolName) && typeof input.file_path === "string")
    input.file_path = resolve(call.cwd, input.file_path);
  const neutral = Object.keys(TOOLS).find((tool) => TOOLS[tool]?.includes(toolName));
  return [{ ...call, tool_name: neutral ?? toolName, tool_input: input }];
}

function encode(verdict: Verdict, event: HookEvent, payload: Fields): Fields {
  const { context, halt, updatedInput } = verdict;
  const decision = halt ? "deny" : verdict.decision;
  const reason = verdict.reason ?? "Blocked by a hook";
  const isDenied = decision === "deny";
  switch (event) {
    case "PreToolUse":
      return {
        permissionDecision: decision,
        permissionDecisionReason: decision === "allow" ? undefined : decision && reason,
        modifiedArgs:
          updatedInput && payload.toolName !== "apply_patch"
            ? { ...asRecord(payload.toolArgs), ...renameKeys(String(payload.toolName), updatedInput, OWN_KEYS) }
            : undefined,
        additionalContext: context,
      };
    case "PermissionRequest":
      return isDenied
        ? { behavior: "deny", message: reason, interrupt: halt }
        : decision === "allow"
          ? { behavior: "allow" }
          : {};
    case "Stop":
    case "SubagentStop":
      return isDenied && !halt ? { decision: "block", reason } : {};
    case "UserPromptSubmit":
      return isDenied ? { decision: "block", reason } : { additionalContext: context };
    default:
      return { additionalContext: [isDenied && reason, context].filter(Boolean).join("\n\n") || undefined };
  }
}

function renameKeys(tool: string, input: Fields, names: Map<string, string>): Fields {
  if (!RENAMING_TOOLS.includes(tool)) return input;
  return Object.fromEntries(Object.entries(input).map(([key, value]) => [names.get(key) ?? key, value]));
}

function pick(fields: Fields, keys: string[]): Fields {
  return Object.fromEntries(keys.map((key) => [key, fields[key]]));
}
