// Checks the value of each top-level field, and gives it the one form that the rest of the code trusts.

import { posix } from "node:path";
import type { Code } from "../../base/codes.ts";
import { nearest } from "../../base/nearest.ts";
import { isRecord, mapValues } from "../../base/values.ts";
import type { YamlPath } from "../../base/yaml.ts";

export interface FieldReader {
  report(code: Code, path: YamlPath, message: string): void;
  spellingOf(path: YamlPath): string | undefined;
}

/** Gives `undefined` once it has reported a fault. */
type Read = (value: unknown, path: YamlPath, reader: FieldReader) => unknown;

const text: Read = (value, path, reader) =>
  typeof value === "string" && !value.includes("\0") ? value : wrongType(path, reader, "a string", value);

/** Where only text makes sense, `8080` and `true` are text. */
const word: Read = (value, path, reader) =>
  typeof value === "number" || typeof value === "boolean"
    ? (reader.spellingOf(path) ?? String(value))
    : text(value, path, reader);

const commands: Read = (value, path, reader) => {
  if (Array.isArray(value)) return value.flatMap((entry, index) => text(entry, [...path, index], reader) || []);
  return typeof value === "string"
    ? [text(value, path, reader)]
    : wrongType(path, reader, "a command or a list of commands", value);
};

const DEV_COMMAND: Record<string, Read> = {
  name: word,
  command: (value, path, reader) =>
    Array.isArray(value)
      ? value.map((entry, index) => word(entry, [...path, index], reader) ?? "")
      : text(value, path, reader),
  cwd(value, path, reader) {
    const dir = word(value, path, reader);
    if (typeof dir !== "string") return undefined;
    const isOutside = /^(\/|[a-z]:|~(\/|$)|\.\.(\/|$))/i.test(posix.normalize(dir.replaceAll("\\", "/")));
    return isOutside ? wrongType(path, reader, "a folder inside the project, from its root") : dir;
  },
  port: (value, path, reader) =>
    Number.isInteger(value) && Number(value) >= 1 && Number(value) <= 65_535
      ? value
      : wrongType(path, reader, "a number from 1 to 65535"),
  "auto-port": (value, path, reader) => (typeof value === "boolean" ? value : wrongType(path, reader, "true or false")),
  env: (value, path, reader) =>
    isRecord(value)
      ? mapValues(value, (inner, name) => (inner === null ? "" : word(inner, [...path, name], reader)))
      : wrongType(path, reader, "a mapping of variables"),
  url: text,
  icon: text,
};

export const FIELDS: Record<string, Read> = {
  setup: commands,
  "setup-windows": commands,
  cleanup: commands,
  install: text,
  terminals: namedList({ name: word, command: text }, { isOpen: true }),
  "dev-commands": namedList(DEV_COMMAND, { isOpen: false }),
};

export const LABELS: Record<string, Read> = { name: word, description: word, scope: word };

/** `null` and an empty value clear a key. */
export function isEmpty(value: unknown): boolean {
  if (typeof value === "string") return value.trim() === "";
  return value === null || value === undefined || (typeof value === "object" && Object.keys(value).length === 0);
}

export function wrongType(path: YamlPath, reader: FieldReader, expected: string, value?: unknown): undefined {
  // `echo a: b` and `true` are the commands that YAML takes for something else.
  const needsQuotes = isRecord(value) || typeof value === "boolean" || typeof value === "number";
  const advice = needsQuotes ? ". If it is meant as text, put it in quotes" : "";
  reader.report("WORKTREE_TYPE", path, `\`${formatPath(path)}\` must be ${expected}${advice}`);
}

export function suggest(typed: string, known: string[]): string {
  const meant = nearest(typed, known);
  return meant ? `Did you mean \`${meant}\`?` : `Use one of: ${known.join(", ")}`;
}

function namedList(keys: Record<string, Read>, { isOpen }: { isOpen: boolean }): Read {
  return (list, path, reader) => {
    if (!Array.isArray(list)) return wrongType(path, reader, "a list of entries, each with `name` and `command`");
    const names = new Set<unknown>();
    return list.map((entry, index) => {
      const at = [...path, index];
      if (!isRecord(entry)) return wrongType(at, reader, "a mapping with `name` and `command`") ?? {};
      for (const key of ["name", "command"].filter((key) => isEmpty(entry[key])))
        reader.report("WORKTREE_MISSING_FIELD", at, `\`${formatPath(at)}\` needs \`${key}\``);

      const given = Object.entries(entry).filter(([key, value]) => !Object.hasOwn(keys, key) || !isEmpty(value));
      const read = mapValues(Object.fromEntries(given), (value, key) => {
        if (Object.hasOwn(keys, key)) return keys[key]?.(value, [...at, key], reader);
        const problem = `a dev command has no \`${key}\`. ${suggest(key, Object.keys(keys))}`;
        if (!isOpen) reader.report("WORKTREE_UNKNOWN_KEY", [...at, key], problem);
        return value;
      });
      if (read.name !== undefined && names.has(read.name))
        reader.report("WORKTREE_DUPLICATE_NAME", [...at, "name"], `\`${read.name}\` is in \`${path.at(-1)}\` twice`);
      names.add(read.name);
      return read;
    });
  };
}

function formatPath(path: YamlPath): string {
  return path.map((step, depth) => (typeof step === "number" ? `[${step}]` : depth ? `.${step}` : step)).join("");
}
