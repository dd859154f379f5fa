import type { HookCall } from "../../runtime/hooks/call.ts";
import { claudeAnswer } from "../../runtime/hooks/dialects/claude.ts";
import type { HookProtocol } from "../../runtime/hooks/serve.ts";

export const claudeProtocol: HookProtocol = {
  decode: (payload) => [payload as HookCall],
  encode: (verdict, event) => claudeAnswer(event, verdict),
};
