// Small private records that only agentpack writes.
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { listIfExists, readIfExists, writeFileAtomic } from "./files.ts";

const VERSION = 1;

/** `undefined` for one that is missing, damaged or of another version. */
export function readVersioned<T>(file: string): T | undefined {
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

export function writeVersioned(file: string, record: object, { flush = false } = {}): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileAtomic(file, `${JSON.stringify({ version: VERSION, ...record }, null, 2)}\n`, { mode: 0o600, flush });
}
