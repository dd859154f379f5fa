import { asRecord, asString } from "../../base/values.ts";
import {
  canBlock,
  combineVerdicts,
  denyInsteadOfAsking,
  type HookCall,
  type HookEvent,
  isToolEvent,
} from "../../runtime/hooks/call.ts";
import { GEMINI_TOOLS } from "../../runtime/hooks/dialects/gemini.ts";
import { nativeInput, neutralToolCall, withAbsolutePath } from "../../runtime/hooks/native-tools.ts";
import type { HookProtocol } from "../../runtime/hooks/serve.ts";

export const geminiProtocol: HookProtocol = {
  decode(payload, event) {
    const { tool_name: tool, tool_input, mcp_context, prompt_response, ...rest } = payload;
    const call = { ...rest, hook_event_name: event, last_assistant_message: prompt_response } as HookCall;
    const input = asRecord(tool_input);
    if (event.startsWith("Subagent")) return [{ ...call, agent_type: asString(input.agent_name) }];
    if (!isToolEvent(event)) return [call];

    const { error, llmContent } = asRecord(call.tool_response);
    if (event.startsWith("PostTool") && !!error !== (event === "PostToolUseFailure")) return [];
    const { server_name: server, tool_name: remote } = asRecord(mcp_context);
    const name = server ? `mcp__${server}__${remote}` : String(tool);
    const neutral = { ...call, ...neutralToolCall(GEMINI_TOOLS, name, input), error: asRecord(error).message };
    if (neutral.tool_name === "Bash" && llmContent) neutral.tool_response = { stdout: llmContent, stderr: "" };
    return name === "web_fetch" ? perAddress(neutral) : [withAbsolutePath(neutral)];
  },

  encode(verdict, event, payload) {
    // Gemini waits for ever on a question when it is headless, and a hook is not told whether it is.
    const { decision, reason, context, message, halt, updatedInput } = denyInsteadOfAsking(verdict);
    // After a tool, Gemini's deny would hide the result. Here it is feedback.
    const feedback = decision === "deny" && !canStop(event) ? reason : undefined;
    const additionalContext = combineVerdicts([{ context: feedback }, { context }]).context;
    const input = asRecord(payload.tool_input);
    const specific =
      event === "SubagentStart"
        ? { tool_input: context && { ...input, prompt: `${input.prompt}\n\n${context}` } }
        : {
            additionalContext,
            tool_input: updatedInput && {
              ...input,
              ...nativeInput(GEMINI_TOOLS, String(payload.tool_name), updatedInput),
            },
          };
    return {
      ...(canStop(event) && decision === "deny" && { decision, reason }),
      ...(halt && { continue: false, stopReason: reason }),
      systemMessage: message,
      hookSpecificOutput: { hookEventName: payload.hook_event_name, ...specific },
    };
  },
};

function canStop(event: HookEvent): boolean {
  return canBlock(event) && event !== "SubagentStop";
}

/** One fetch names all its addresses inside a prompt. */
function perAddress(call: HookCall): HookCall[] {
  const urls = String(call.tool_input?.prompt).match(/\bhttps?:\/\/\S+/gi);
  return urls?.map((url) => ({ ...call, tool_input: { ...call.tool_input, url } })) ?? [call];
}
