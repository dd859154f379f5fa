import { serveHook } from "../../../runtime/hooks/serve.ts";
import { cursorProtocol } from "../hook-protocol.ts";

void serveHook(cursorProtocol, process.argv.slice(2), process.env);
