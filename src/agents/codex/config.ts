import { parse, TomlError } from "smol-toml";
import { isRecord } from "../../base/values.ts";
import { basicString } from "../../model/toml.ts";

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

/** For one entry of a table. Codex splits a key at every dot, whatever the quotes. */
export function overrideEntry(table: string, name: string, value: unknown): string[] {
  return /^[\w:@-]+$/.test(name) ? override(`${table}.${name}`, value) : override(table, { [name]: value });
}

export function switchPlugin(id: string, enabled: boolean): string[] {
  return id.includes(".") ? overrideEntry("plugins", id, { enabled }) : override(`plugins.${id}.enabled`, enabled);
}

export function inlineToml(value: unknown): string {
  if (typeof value === "string") return basicString(value);
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(",")}]`;
  if (!isRecord(value)) return String(value);
  const entries = Object.entries(value).filter(([, inner]) => inner !== undefined);
  return `{${entries.map(([key, inner]) => `${/^[\w-]+$/.test(key) ? key : basicString(key)}=${inlineToml(inner)}`).join(",")}}`;
}
