import type { HookCall } from "../../hooks/call.ts";
import { claudeAnswer } from "../../hooks/dialects/claude.ts";
import type { HookProtocol } from "../../hooks/serve.ts";

export const claudeProtocol: HookProtocol = {
  decode: (payload) => [payload as HookCall],
  encode: (verdict, event) => claudeAnswer(event, verdict),
};
