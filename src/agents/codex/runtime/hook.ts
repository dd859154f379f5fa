import { serveHook } from "../../../runtime/hooks/serve.ts";
import { codexProtocol } from "../hook-protocol.ts";

void serveHook(codexProtocol, process.argv.slice(2), process.env);
