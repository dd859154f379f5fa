import { isDeepStrictEqual } from "node:util";
import { applyEdits, modify } from "jsonc-parser";
import { parse, stringify, TomlError } from "smol-toml";
import { hasCode } from "../../base/errors.ts";
import { parseJson } from "../../base/json.ts";
import { isRecord, unique } from "../../base/values.ts";

export interface Versions {
  /** The mirror's file when it was made, our entries included. */
  base: string;
  /** The mirror's file now. */
  changed: string;
  /** The user's file now. */
  current: string;
  /** Who has the last word on a key that both changed. */
  changedWins: boolean;
}

/** `current` with what changed since `base`, its comments kept. Gives `undefined` if a version does not parse. */
export async function mergeByKey(file: string, versions: Versions): Promise<string | undefined> {
  const isToml = file.endsWith(".toml");
  const read = (text: string) => parseOrNothing(text, isToml);
  const [base, changed, current] = [versions.base, versions.changed, versions.current].map(read);
  // An empty file is one that the agent is in the middle of writing.
  if (!changed || !current || !versions.changed.trim()) return undefined;
  const merged = mergeValues(base, changed, current, versions.changedWins);
  if (isDeepStrictEqual(merged, current)) return versions.current;
  if (!isToml) return editJson(versions.current.trim() ? versions.current : "{}\n", current, merged, []);

  const { patch } = await import("@decimalturn/toml-patch");
  try {
    const patched = patch(versions.current, merged);
    if (isDeepStrictEqual(read(patched), merged)) return patched;
  } catch {
    // The patcher gives up on some layouts. The values matter more than the comments.
  }
  return `${stringify(merged)}\n`;
}

function mergeValues(base: unknown, changed: unknown, current: unknown, changedWins: boolean): unknown {
  if (isDeepStrictEqual(base, changed)) return current;
  if (isTable(changed) && (isTable(current) || current === undefined)) {
    const at = (table: unknown, key: string) => (isTable(table) && Object.hasOwn(table, key) ? table[key] : undefined);
    const entries = unique([...Object.keys(current ?? {}), ...Object.keys(changed)])
      .map((key) => [key, mergeValues(at(base, key), at(changed, key), at(current, key), changedWins)])
      .filter(([, value]) => value !== undefined);
    return entries.length > 0 || current || !base ? Object.fromEntries(entries) : undefined;
  }
  if (
    Array.isArray(changed) &&
    !isDeepStrictEqual(base, current) &&
    (Array.isArray(current) || current === undefined)
  ) {
    // A list may hold an entry of ours, so only what was added or taken out carries over.
    const before = Array.isArray(base) ? base : [];
    const holds = (list: unknown[], value: unknown) => list.some((entry) => isDeepStrictEqual(entry, value));
    const kept = ((current ?? []) as unknown[]).filter((entry) => holds(changed, entry) || !holds(before, entry));
    const list = [...kept, ...changed.filter((entry) => !holds(before, entry) && !holds(kept, entry))];
    return list.length > 0 || current ? list : undefined;
  }
  return changedWins || isDeepStrictEqual(base, current) ? changed : current;
}

function editJson(text: string, from: unknown, to: unknown, path: string[]): string {
  if (isDeepStrictEqual(from, to)) return text;
  if (!isTable(from) || !isTable(to))
    return applyEdits(text, modify(text, path, to, { formattingOptions: { insertSpaces: true, tabSize: 2 } }));
  return unique([...Object.keys(from), ...Object.keys(to)]).reduce(
    (edited, key) => editJson(edited, from[key], to[key], [...path, key]),
    text,
  );
}

function parseOrNothing(text: string, isToml: boolean): unknown {
  try {
    return text.trim() ? structuredClone(isToml ? parse(text) : parseJson(text, "")) : {};
  } catch (error) {
    if (error instanceof TomlError || hasCode(error, "INVALID_JSON")) return undefined;
    throw error;
  }
}

function isTable(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && !(value instanceof Date);
}
