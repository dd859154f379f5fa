import { parse, TomlError } from "smol-toml";
import { asRecord } from "../../base/values.ts";
import { BUNDLE } from "../../model/agent.ts";
import type { Splice } from "../../model/plan.ts";

const NAME = `"${BUNDLE}"`;
const ENTRY = `enabled = [${NAME}]`;

/** Gives `undefined` for a text that does not parse. */
export function readConfig(text = ""): Record<string, unknown> | undefined {
  try {
    return parse(text, { integersAsBigInt: "asNeeded" });
  } catch (error) {
    if (error instanceof TomlError) return undefined;
    throw error;
  }
}

export function listsBundle(text: string, list: "enabled" | "disabled"): boolean {
  const names = asRecord(readConfig(text)?.plugins)[list];
  return Array.isArray(names) && names.includes(BUNDLE);
}

/**
 * The insertion that adds our plugin to `[plugins] enabled`, or `undefined` if none does. TOML has many spellings for
 * that list and its table, so each place where it could go is tried, and the parser says which is right.
 */
export function enableBundle(text: string): Splice[] | undefined {
  const config = readConfig(text);
  if (!config) return undefined;
  if (listsBundle(text, "enabled")) return [];
  const at = (offset: number, content: string): Splice => ({ offset, length: 0, content });
  const after = (pattern: RegExp, content: string) =>
    [...text.matchAll(pattern)].map((match) => at(match.index + match[0].length, content));
  const candidates = Object.hasOwn(asRecord(config.plugins), "enabled")
    ? after(/=[ \t]*\[/g, `${NAME}, `)
    : [
        at(text.length, `\n[plugins]\n${ENTRY}\n`),
        ...after(/^[ \t]*\[[^\r\n]*/gm, `\n${ENTRY}`),
        at(0, `plugins.${ENTRY}\n`),
        ...after(/\{/g, ENTRY),
        ...after(/\{/g, `${ENTRY}, `),
      ];
  const fitting = candidates.find(({ offset, content }) =>
    listsBundle(text.slice(0, offset) + content + text.slice(offset), "enabled"),
  );
  return fitting && [fitting];
}
