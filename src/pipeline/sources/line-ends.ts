import { readChunks } from "../../base/chunks.ts";

export type LineEnds = "lf" | "crlf";

/** Like `readChunks`. With `lineEnds`, every line ends so. */
export function readWithLineEnds(path: string, lineEnds: LineEnds | undefined, consume: (chunk: Buffer) => void): void {
  let held = "";
  function convert(chunk: Buffer): void {
    const text = held + chunk.toString("latin1");
    // Its line feed may open the next chunk.
    held = text.endsWith("\r") ? "\r" : "";
    const lines = text.slice(0, text.length - held.length);
    consume(Buffer.from(lines.replace(/\r?\n/g, lineEnds === "lf" ? "\n" : "\r\n"), "latin1"));
  }
  readChunks(path, lineEnds ? convert : consume);
  if (held) consume(Buffer.from(held));
}
