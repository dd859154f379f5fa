import { serveHook } from "../../../hooks/serve.ts";
import { claudeProtocol } from "../hook-protocol.ts";

void serveHook(claudeProtocol, process.argv.slice(2), process.env);
