import { serveWrapped, type WrappedHook } from "../../../runtime/hooks/wrapper.ts";
import { codexProtocol } from "../hook-protocol.ts";

declare const HOOK: WrappedHook;

await serveWrapped(HOOK, codexProtocol, import.meta.dirname, process.argv.slice(2), process.env);
