import { serveHook } from "../../../runtime/hooks/serve.ts";
import { agyProtocol } from "../hook-protocol.ts";

void serveHook(agyProtocol, process.argv.slice(2), process.env);
