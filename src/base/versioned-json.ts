// JSON files that only agentpack writes. Each carries a version, so that a later format is never misread.
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { listIfExists, readIfExists, type WriteOptions, writeFileAtomic } from "./files.ts";

const VERSION = 1;

/** The fields besides `version`. `undefined` for a file that is missing, damaged or of another version. */
export function readVersioned<T = Record<string, unknown>>(file: string): T | undefined {
  try {
    const { version, ...record } = JSON.parse(readIfExists(file)?.toString() ?? "{}") ?? {};
    return version === VERSION ? record : undefined;
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

export function listVersioned<T>(dir: string): T[] {
  return listIfExists(dir).flatMap(({ name }) => (name.endsWith(".json") && readVersioned<T>(join(dir, name))) || []);
}

/** For the user's state: indented, and readable only by its owner. */
export function writeVersioned(file: string, record: object, { flush = false } = {}): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileAtomic(file, `${JSON.stringify({ version: VERSION, ...record }, null, 2)}\n`, { mode: 0o600, flush });
}

/** For records that can be made again, and may be large: on one line. */
export function writeVersionedCompact(file: string, record: object, options?: WriteOptions): void {
  writeFileAtomic(file, JSON.stringify({ version: VERSION, ...record }), options);
}
