import { serveWrapped, type WrappedHook } from "../../../runtime/hooks/wrapper.ts";
import { claudeProtocol } from "../hook-protocol.ts";

declare const HOOK: WrappedHook;

await serveWrapped(HOOK, claudeProtocol, import.meta.dirname, process.argv.slice(2), process.env);
