import { serveHook } from "../../../runtime/hooks/serve.ts";
import { grokProtocol } from "../hook-protocol.ts";

void serveHook(grokProtocol, process.argv.slice(2), process.env);
