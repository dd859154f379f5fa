import { isDeepStrictEqual } from "node:util";
import { asRecord, isRecord } from "../base/values.ts";
import { refuseManifest } from "./manifest.ts";
import { formatKey, parseToml } from "./toml.ts";

type Value = string | boolean | number | Value[] | { [key: string]: Value };

/** Sets `key` in a table, or deletes it when there is no `value`. */
export interface ManifestEdit {
  table: string[];
  key: string;
  value?: Value;
}

/** Changes only what the edits name: comments, layout and line ends stay. */
export async function editManifest(text: string, edits: ManifestEdit[]): Promise<string> {
  if (edits.length === 0) return text;
  const { patch } = await import("@decimalturn/toml-patch");
  return edits.reduce((before, edit) => {
    const base = edit.value === undefined ? before : withTable(before, edit.table);
    const wanted = read(base);
    const table = tableAt(wanted, edit.table) ?? {};
    if (edit.value === undefined) delete table[edit.key];
    else table[edit.key] = edit.value;

    const after = patch(base, wanted);
    if (isDeepStrictEqual(read(after), wanted)) return after;
    const key = formatKey([...edit.table, edit.key]);
    throw refuseManifest(`\`${key}\` cannot be edited in this layout`, "Change it by hand, then run `agentpack sync`");
  }, text);
}

/** Left to itself, the patcher writes a new table as a dotted key at the top of the file. */
function withTable(text: string, path: string[]): string {
  if (tableAt(read(text), path)) return text;
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const gap = text === "" || /\n\r?\n$/.test(text) ? "" : newline.repeat(text.endsWith("\n") ? 1 : 2);
  return `${text}${gap}[${formatKey(path)}]${newline}`;
}

function tableAt(document: Record<string, unknown>, path: string[]): Record<string, unknown> | undefined {
  const found = path.reduce<unknown>((table, key) => new Map(Object.entries(asRecord(table))).get(key), document);
  return isRecord(found) ? found : undefined;
}

/** The clone has ordinary prototypes, as the values of edits do, so the two compare equal. */
function read(text: string): Record<string, unknown> {
  return structuredClone(parseToml(text, refuseManifest));
}
