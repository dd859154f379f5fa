import { serveHook } from "../../../runtime/hooks/serve.ts";
import { copilotProtocol } from "../hook-protocol.ts";

void serveHook(copilotProtocol, process.argv.slice(2), process.env);
