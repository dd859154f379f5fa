import type { Handler } from "hono";
import { streamSSE } from "hono/streaming";
import type { Gateway } from "./gateway.ts";
import type { Guarded } from "./guards.ts";

/** Proxies close a stream that stays silent. */
const KEEP_ALIVE_MS = 15_000;

export function streamEvents({ watcher }: Gateway): Handler<Guarded> {
  return (request) => {
    const { signal } = request.get("login").ending;
    request.header("x-accel-buffering", "no");
    return streamSSE(request, async (stream) => {
      // One write of each kind waits at most, so a reader that has stalled costs nothing.
      const waiting = new Set<string>();
      function send(text: string): void {
        if (waiting.has(text)) return;
        waiting.add(text);
        void stream.write(text).then(() => waiting.delete(text));
      }
      const announce = (event: string) => send(`event: ${event}\ndata: {}\n\n`);
      const unsubscribe = watcher.subscribe(announce);
      const keepAlive = setInterval(() => send(":\n\n"), KEEP_ALIVE_MS);
      const end = () => stream.abort();
      signal.addEventListener("abort", end);
      announce("ready");
      await new Promise<void>((resolve) => stream.onAbort(resolve));
      signal.removeEventListener("abort", end);
      clearInterval(keepAlive);
      unsubscribe();
    });
  };
}
