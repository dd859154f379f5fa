import { serveHook } from "../../../runtime/hooks/serve.ts";
import { geminiProtocol } from "../hook-protocol.ts";

void serveHook(geminiProtocol, process.argv.slice(2), process.env);
