import type { HookCall } from "../../../hooks/call.ts";
import { claudeAnswer } from "../../../hooks/dialects/claude.ts";
import { serveHook } from "../../../hooks/serve.ts";

void serveHook(
  {
    decode: (payload) => [payload as HookCall],
    encode: (verdict, event) => claudeAnswer(event, verdict),
  },
  process.argv.slice(2),
  process.env,
);
