// Where things stand in a TOML text that is known to parse. The parser reports places only for syntax errors.
import { parse } from "smol-toml";
import type { Span } from "./text.ts";

/** A table's header, or a key with its value. */
export interface Statement {
  path: string[];
  /** The path of the header that it stands under, or is. */
  section: string[];
  /** Offsets of its whole lines. */
  lines: Span;
  /** The end of `path` that it spells out itself, and where. */
  key: { path: string[]; span: Span };
  /** A header has none. */
  value?: Span;
  /** Without comments and commas. */
  tokens: RegExpExecArray[];
}

const TOKEN = /"""(?:\\.|[^\\])*?"{3,5}|'''.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|#[^\n]*|[\w-]+|[^\s,]|\n/gs;

export function findStatements(text: string): Statement[] {
  const statements: Statement[] = [];
  let [start, depth] = [0, 0];
  let tokens: RegExpExecArray[] = [];
  for (const token of `${text}\n`.matchAll(TOKEN)) {
    const [word] = token;
    if (word === "[" || word === "{") depth++;
    if (word === "]" || word === "}") depth--;
    if (word !== "\n" && !word.startsWith("#")) tokens.push(token);
    if (word !== "\n" || depth > 0) continue;
    const lines: Span = [start, Math.min(token.index + 1, text.length)];
    if (tokens.length > 0) statements.push(statementOf(tokens, lines, statements.at(-1)?.section ?? []));
    [start, tokens] = [token.index + 1, []];
  }
  return statements;
}

/** `replace` gets each comment with its `#`, and without the end of its line. */
export function replaceComments(text: string, replace: (comment: string) => string): string {
  return text.replace(TOKEN, (token) => (token.startsWith("#") ? token.replace(/^[^\r]*/, replace) : token));
}

/** Whether the token is a name or a string, and no punctuation. */
export function isWord([word]: RegExpExecArray): boolean {
  return /^["'\w-]/.test(word);
}

export function nameOf([word]: RegExpExecArray): string {
  return /^["']/.test(word) ? String(parse(`key = ${word}`).key) : word;
}

export function startsWith(path: string[], prefix: string[]): boolean {
  return prefix.every((name, index) => path[index] === name);
}

function statementOf(tokens: RegExpExecArray[], lines: Span, section: string[]): Statement {
  const isHeader = tokens[0]?.[0] === "[";
  const equals = isHeader ? tokens.length : tokens.findIndex(([word]) => word === "=");
  const names = tokens.slice(0, equals).filter(isWord);
  const key = { path: names.map(nameOf), span: spanOf(names) };
  if (isHeader) return { path: key.path, section: key.path, lines, key, tokens };
  return { path: [...section, ...key.path], section, lines, key, value: spanOf(tokens.slice(equals + 1)), tokens };
}

function spanOf(tokens: RegExpExecArray[]): Span {
  const last = tokens.at(-1);
  return [tokens[0]?.index ?? 0, last ? last.index + last[0].length : 0];
}
