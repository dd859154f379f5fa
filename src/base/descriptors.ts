// Plain reads and writes of the standard descriptors. Node's streams are slow to load, and they switch a shared
// pipe to non-blocking, which an agent started afterwards would inherit.
import { readSync, writeSync } from "node:fs";
import { hasCode } from "./errors.ts";
import { pause } from "./processes.ts";

/** A reader that has left, such as `head`, is no failure. */
export function writeFully(descriptor: number, text: string): void {
  const bytes = Buffer.from(text);
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      if (hasCode(error, "EPIPE")) return;
      waitIfBusy(error);
    }
  }
}

/** Reads to the end, or to a read that holds `until`. A terminal gives one line to each read. */
export function readFully(descriptor: number, until?: string): string {
  const chunks: Buffer[] = [];
  for (;;) {
    const chunk = Buffer.allocUnsafe(65_536);
    try {
      const length = readSync(descriptor, chunk);
      if (length === 0) break;
      chunks.push(chunk.subarray(0, length));
      if (until && chunks.at(-1)?.includes(until)) break;
    } catch (error) {
      if (hasCode(error, "EOF")) break;
      waitIfBusy(error);
    }
  }
  return Buffer.concat(chunks).toString();
}

function waitIfBusy(error: unknown): void {
  if (!hasCode(error, "EAGAIN")) throw error;
  pause(1);
}
