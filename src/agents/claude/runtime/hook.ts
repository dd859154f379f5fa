import { serveHook } from "../../../runtime/hooks/serve.ts";
import { claudeProtocol } from "../hook-protocol.ts";

void serveHook(claudeProtocol, process.argv.slice(2), process.env);
