import { serveHook } from "../../../hooks/serve.ts";
import { grokProtocol } from "../hook-protocol.ts";

void serveHook(grokProtocol, process.argv.slice(2), process.env);
