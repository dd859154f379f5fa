import { parse, TomlError } from "smol-toml";
import { asRecord } from "../../base/values.ts";
import type { Splice } from "../../model/agent/plan.ts";

/** Gives `undefined` for a text that does not parse. */
export function readConfig(text = ""): Record<string, unknown> | undefined {
  try {
    return parse(text, { integersAsBigInt: "asNeeded" });
  } catch (error) {
    if (error instanceof TomlError) return undefined;
    throw error;
  }
}

export function listedPlugins(text: string, list: "enabled" | "disabled"): unknown[] {
  return [asRecord(readConfig(text)?.plugins)[list] ?? []].flat();
}

/**
 * The insertion that adds our plugins to `[plugins] enabled`, or `undefined` if none does. TOML has many spellings for
 * that list and its table, so each place where it could go is tried, and the parser says which is right.
 */
export function enablePlugins(text: string, plugins: string[]): Splice[] | undefined {
  const config = readConfig(text);
  if (!config) return undefined;
  const missingIn = (some: string) => plugins.filter((plugin) => !listedPlugins(some, "enabled").includes(plugin));
  const names = missingIn(text)
    .map((plugin) => `"${plugin}"`)
    .join(", ");
  if (!names) return [];
  const entry = `enabled = [${names}]`;
  const at = (offset: number, content: string): Splice => ({ offset, length: 0, content });
  const after = (pattern: RegExp, content: string) =>
    [...text.matchAll(pattern)].map((match) => at(match.index + match[0].length, content));
  const candidates = Object.hasOwn(asRecord(config.plugins), "enabled")
    ? after(/=[ \t]*\[/g, `${names}, `)
    : [
        at(text.length, `\n[plugins]\n${entry}\n`),
        ...after(/^[ \t]*\[[^\r\n]*/gm, `\n${entry}`),
        at(0, `plugins.${entry}\n`),
        ...after(/\{/g, entry),
        ...after(/\{/g, `${entry}, `),
      ];
  const fitting = candidates.find(
    ({ offset, content }) => missingIn(text.slice(0, offset) + content + text.slice(offset)).length === 0,
  );
  return fitting && [fitting];
}
