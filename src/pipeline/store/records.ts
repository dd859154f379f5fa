import { readIfExists, writeFileAtomic } from "../../base/files.ts";
import { isRecord } from "../../base/values.ts";

const VERSION = 1;

/** A small JSON file of the cache. One that is missing, unreadable or of another version is a miss. */
export function readRecord(path: string): Record<string, unknown> | undefined {
  const bytes = readIfExists(path);
  try {
    const record: unknown = bytes && JSON.parse(bytes.toString());
    return isRecord(record) && record.version === VERSION ? record : undefined;
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

export function writeRecord(path: string, fields: object): void {
  writeFileAtomic(path, JSON.stringify({ version: VERSION, ...fields }));
}

export function stringsIn(value: unknown): string[] {
  return Array.isArray(value) ? value.filter((item) => typeof item === "string") : [];
}
