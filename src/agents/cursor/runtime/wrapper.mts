import { serveWrapped, type WrappedHook } from "../../../runtime/hooks/wrapper.ts";
import { cursorProtocol } from "../hook-protocol.ts";

declare const HOOK: WrappedHook;

await serveWrapped(HOOK, cursorProtocol, import.meta.dirname, process.argv.slice(2), process.env);
