import { isDeepStrictEqual } from "node:util";
import { parse, TomlError } from "smol-toml";
import { editJson } from "../../../base/edit/json.ts";
import { openText } from "../../../base/edit/text.ts";
import { editTomlTo } from "../../../base/edit/toml.ts";
import { AgentpackError, hasCode } from "../../../base/errors.ts";
import { parseJson } from "../../../base/json.ts";
import { decodeText } from "../../../base/text.ts";
import { isTable, unique } from "../../../base/values.ts";

export interface Versions {
  /** The mirror's file when it was made, our entries included. */
  base: Uint8Array;
  /** The mirror's file now. */
  changed: Uint8Array;
  /** The user's file now. */
  current: Uint8Array;
  /** Who has the last word on a key that both changed. */
  changedWins: boolean;
}

export interface Merged {
  bytes: Buffer;
  /** Both changed some key, so one side's value is gone. */
  hasLoser: boolean;
}

/** `current` with what changed since `base`, and every other byte kept. Throws an error that says why it cannot. */
export async function mergeByKey(file: string, versions: Versions): Promise<Merged> {
  const refuse = (problem: string) => new AgentpackError("MERGE_FAILED", problem);
  const mine = openText(versions.changed, (problem) => refuse(`the agent's copy, ${problem}`));
  const { text, encode } = openText(versions.current, refuse);
  const isToml = file.endsWith(".toml");
  const [base, changed, current] = [decodeText(versions.base), mine.text, text].map((one) =>
    parseOrNothing(one, isToml),
  );
  // An empty file is one that the agent is in the middle of writing.
  if (!changed || !mine.text.trim()) throw refuse("the agent's copy does not parse");
  if (!current) throw refuse("it does not parse");

  const merged = mergeValues(base, changed, current, versions.changedWins);
  const hasLoser = !isDeepStrictEqual(merged, mergeValues(base, changed, current, !versions.changedWins));
  if (isDeepStrictEqual(merged, current)) return { bytes: encode(text), hasLoser };
  if (!isToml) return { bytes: encode(editJson(text.trim() ? text : "{}\n", merged)), hasLoser };
  const edited = isTable(merged) ? await editTomlTo(text, merged) : undefined;
  if (edited === undefined) throw refuse("its layout cannot be edited in place");
  return { bytes: encode(edited), hasLoser };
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

function parseOrNothing(text: string, isToml: boolean): unknown {
  try {
    return text.trim() ? structuredClone(isToml ? parse(text) : parseJson(text, "")) : {};
  } catch (error) {
    if (error instanceof TomlError || hasCode(error, "INVALID_JSON")) return undefined;
    throw error;
  }
}
