import { isDeepStrictEqual } from "node:util";
import type * as TomlPatch from "@decimalturn/toml-patch";
import { isRecord } from "../base/values.ts";
import { refuseManifest } from "./manifest.ts";
import { basicString, formatKey, parseToml } from "./toml.ts";
import { relist } from "./toml-list.ts";

type Value = string | boolean | number | Value[] | { [key: string]: Value };

/** Sets `key` in a table, or deletes it when there is no `value`. */
export interface ManifestEdit {
  table: string[];
  key: string;
  value?: Value;
  /** Renames `key` instead. */
  newKey?: string;
}

/** A table's header, or a key with its value. */
interface Statement {
  path: string[];
  /** The path of the header that it stands under, or is. */
  section: string[];
  /** Offsets of its whole lines. */
  lines: Span;
  /** The end of `path` that it spells out itself, and where. */
  key: { path: string[]; span: Span };
  value?: Span;
}

type Span = [start: number, end: number];

/** Changes only what the edits name: comments, layout and line ends stay. */
export async function editManifest(text: string, edits: ManifestEdit[]): Promise<string> {
  if (edits.length === 0) return text;
  const library = await import("@decimalturn/toml-patch");
  return edits.reduce((before, edit) => {
    const wanted = applied(before, edit);
    const after = rewrite(library, before, edit, wanted);
    // Deleting a table's last key may take the table with it, so both sides get the chance to have one.
    if (isDeepStrictEqual(applied(after, { table: edit.table }), wanted)) return after;
    const key = formatKey([...edit.table, edit.key]);
    throw refuseManifest(`\`${key}\` cannot be edited in this layout`, "Change it by hand, then run `agentpack sync`");
  }, text);
}

/** The document's values with the edit made. Without a key, it only makes sure of the table. */
function applied(text: string, { table: path, key, value, newKey }: Omit<ManifestEdit, "key"> & { key?: string }) {
  // The clone has ordinary prototypes, as the values of edits do, so the two compare equal.
  const document = structuredClone(parseToml(text, refuseManifest));
  const table = path.reduce((outer, name) => {
    const inner = Object.hasOwn(outer, name) && isRecord(outer[name]) ? outer[name] : {};
    outer[name] = inner;
    return inner;
  }, document);
  if (key === undefined) return document;
  if (newKey) Object.defineProperty(table, newKey, { value: table[key], enumerable: true });
  if (value === undefined) delete table[key];
  else Object.defineProperty(table, key, { value, enumerable: true });
  return document;
}

/**
 * The library's patcher edits inside lists and inline tables. Whole statements are spliced here, because it takes
 * the comment above a header for part of the table before: it would write below that comment, or delete it.
 */
function rewrite(library: typeof TomlPatch, text: string, edit: ManifestEdit, wanted: object): string {
  const { value } = edit;
  const target = [...edit.table, edit.key];
  const statements = findStatements(library, text);
  const holder = statements.find((statement) => statement.value && startsWith(target, statement.path));
  if (holder && holder.path.length < target.length) return library.patch(text, wanted, { trailingComma: false });
  if (edit.newKey) return rename(text, statements, target, edit.newKey);
  if (holder?.value && Array.isArray(value)) {
    const list = relist(text.slice(...holder.value), value);
    return list ? splice(text, holder.value, list) : library.patch(text, wanted);
  }
  if (holder?.value && value !== undefined) return splice(text, holder.value, formatValue(value));

  const rest = statements
    .filter(({ path }) => startsWith(path, target))
    .reduceRight((kept, { lines }) => splice(kept, lines, ""), text);
  return value === undefined ? rest : insert(rest, findStatements(library, rest), target, value);
}

function rename(text: string, statements: Statement[], target: string[], name: string): string {
  return statements.reduceRight((renamed, { path, key }) => {
    const index = target.length - 1 - (path.length - key.path.length);
    const spellsIt = index >= 0 && startsWith(path, target);
    return spellsIt ? splice(renamed, key.span, formatKey(key.path.with(index, name))) : renamed;
  }, text);
}

function insert(text: string, statements: Statement[], target: string[], value: Value): string {
  const table = target.slice(0, -1);
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const last = statements.findLast(({ path, section }) => startsWith(path, table) && startsWith(table, section));
  const end = last?.lines[1] ?? text.length;
  const head = text.slice(0, end).replace(/[^\n]$/, `$&${newline}`);
  const written = Array.isArray(value) ? formatList(value, newline) : formatValue(value);
  const line = `${formatKey(target.slice((last?.section ?? table).length))} = ${written}${newline}`;
  if (last) return head + (/^[ \t]*/.exec(text.slice(...last.lines))?.[0] ?? "") + line + text.slice(end);
  const gap = /^$|\n\r?\n$/.test(head) ? "" : newline;
  return `${head}${gap}[${formatKey(table)}]${newline}${line}`;
}

function findStatements({ parseDocument }: typeof TomlPatch, text: string): Statement[] {
  type Node = TomlPatch.TomlDocument["cst"][number];
  const lineStarts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  const offset = (line: number, column = 0) => (lineStarts[line - 1] ?? text.length) + column;
  const linesOf = ({ start, end }: Node["loc"]): Span => [offset(start.line), offset(end.line + 1)];
  const spanOf = ({ start, end }: Node["loc"]): Span => [
    offset(start.line, start.column),
    offset(end.line, end.column),
  ];

  function visit(node: Node, section: string[]): Statement[] {
    if ("items" in node) {
      const path = node.key.item.value;
      return [
        { path, section: path, lines: linesOf(node.key.loc), key: { path, span: spanOf(node.key.item.loc) } },
        ...node.items.flatMap((item) => visit(item, path)),
      ];
    }
    if (!("key" in node)) return [];
    const key = { path: node.key.value, span: spanOf(node.key.loc) };
    return [{ path: [...section, ...key.path], section, lines: linesOf(node.loc), key, value: spanOf(node.value.loc) }];
  }
  return parseDocument(text).cst.flatMap((node) => visit(node, []));
}

/** One entry a line, so that it stays readable and merges well as it grows. */
function formatList(values: Value[], newline: string): string {
  return ["[", ...values.map((value) => `  ${formatValue(value)},`), "]"].join(newline);
}

function formatValue(value: Value): string {
  if (typeof value === "string") return basicString(value);
  if (typeof value !== "object") return String(value);
  if (Array.isArray(value)) return `[${value.map(formatValue).join(", ")}]`;
  const pairs = Object.entries(value).map(([key, inner]) => `${formatKey([key])} = ${formatValue(inner)}`);
  return pairs.length === 0 ? "{}" : `{ ${pairs.join(", ")} }`;
}

function startsWith(path: string[], prefix: string[]): boolean {
  return prefix.every((name, index) => path[index] === name);
}

function splice(text: string, [start, end]: Span, replacement: string): string {
  return text.slice(0, start) + replacement + text.slice(end);
}
