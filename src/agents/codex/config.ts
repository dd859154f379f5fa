import { parse, TomlError } from "smol-toml";
import { basicString } from "../../base/edit/toml-spelling.ts";
import { isRecord } from "../../base/values.ts";

export const INSTRUCTIONS = "developer_instructions";

/** A file that does not parse counts as empty. Codex itself will say what is wrong with it. */
export function readConfig(text = ""): Record<string, unknown> {
  try {
    return parse(text);
  } catch (error) {
    if (error instanceof TomlError) return {};
    throw error;
  }
}

/** The arguments that set one key of Codex's configuration for this run. */
export function override(key: string, value: unknown): string[] {
  return ["-c", `${key}=${inlineToml(value)}`];
}

/**
 * For several entries of a table. Codex splits a key at every dot, whatever the quotes, so a name with one can only be
 * set with the table as a whole. That replaces earlier arguments for the table, so it comes first and once.
 */
export function overrideEntries(table: string, entries: [name: string, value: unknown][]): string[] {
  const isPlain = ([name]: [string, unknown]) => /^[\w:@-]+$/.test(name);
  const others = entries.filter((entry) => !isPlain(entry));
  return [
    ...(others.length > 0 ? override(table, Object.fromEntries(others)) : []),
    ...entries.filter(isPlain).flatMap(([name, value]) => override(`${table}.${name}`, value)),
  ];
}

export function switchPlugins(switches: [id: string, enabled: boolean][]): string[] {
  const dotted = switches.filter(([id]) => id.includes("."));
  return [
    ...overrideEntries(
      "plugins",
      dotted.map(([id, enabled]) => [id, { enabled }]),
    ),
    ...switches.flatMap(([id, enabled]) => (id.includes(".") ? [] : override(`plugins.${id}.enabled`, enabled))),
  ];
}

export function inlineToml(value: unknown): string {
  if (typeof value === "string") return basicString(value);
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(",")}]`;
  if (!isRecord(value)) return String(value);
  const entries = Object.entries(value).filter(([, inner]) => inner !== undefined);
  return `{${entries.map(([key, inner]) => `${/^[\w-]+$/.test(key) ? key : basicString(key)}=${inlineToml(inner)}`).join(",")}}`;
}
