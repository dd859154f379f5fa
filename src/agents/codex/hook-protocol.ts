import { denyInsteadOfAsking, type HookCall } from "../../runtime/hooks/call.ts";
import { claudeAnswer } from "../../runtime/hooks/dialects/claude.ts";
import { callsOfPatch } from "../../runtime/hooks/patch.ts";
import type { HookProtocol } from "../../runtime/hooks/serve.ts";

/** Codex speaks Claude Code's dialect, with tools of its own and fewer answers. */
export const codexProtocol: HookProtocol = {
  decode(payload) {
    const call = payload as HookCall;
    const input = call.tool_input ?? {};
    if (call.tool_name === "spawn_agent") {
      return [
        {
          ...call,
          tool_name: "Agent",
          tool_input: { ...input, subagent_type: input.agent_type, prompt: input.message },
        },
      ];
    }
    const changes = call.tool_name === "apply_patch" ? callsOfPatch(String(input.command ?? input.input), call) : [];
    return changes.length > 0 ? changes : [call];
  },

  encode(verdict, event, payload) {
    if (event !== "PreToolUse") return claudeAnswer(event, verdict);
    const { decision, updatedInput, halt, ...rest } = denyInsteadOfAsking(verdict);
    if (decision === "deny" || halt) return claudeAnswer(event, { ...rest, decision: "deny" });
    // Codex takes a new input only together with "allow", and "allow" only together with a new input.
    const rewrites = updatedInput && payload.tool_name !== "apply_patch" && payload.tool_name !== "spawn_agent";
    return claudeAnswer(event, rewrites ? { ...rest, decision: "allow", updatedInput } : rest);
  },
};
