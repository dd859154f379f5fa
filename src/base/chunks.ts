import { closeSync, openSync, readSync } from "node:fs";

let buffer: Buffer | undefined;

/** Reads a file of any size in flat memory. A chunk is only valid until `consume` returns. */
export function readChunks(path: string, consume: (chunk: Buffer) => void): void {
  buffer ??= Buffer.allocUnsafe(1 << 20);
  const descriptor = openSync(path, "r");
  try {
    for (let length = readSync(descriptor, buffer); length > 0; length = readSync(descriptor, buffer)) {
      consume(buffer.subarray(0, length));
    }
  } finally {
    closeSync(descriptor);
  }
}
