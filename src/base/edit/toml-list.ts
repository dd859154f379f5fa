import { parse } from "smol-toml";
import { newlineOf } from "./text.ts";
import { basicString } from "./toml-spelling.ts";

const ENTRY = /^([ \t]*)("(?:[^"\\]|\\.)*"|'[^']*')[ \t]*,?([ \t]*(?:#.*)?)$/;
const NO_ENTRY = /^[ \t]*(#.*)?$/;

/**
 * Gives a list that has one string a line other entries, each with the comments that it had. A patch by position
 * would leave a comment beside whatever takes its entry's place. `undefined` for any other layout.
 */
export function relist(list: string, wanted: unknown[]): string | undefined {
  const [opening = "", ...lines] = list.split(/\r?\n/);
  const closing = lines.pop() ?? "";
  if (!NO_ENTRY.test(opening.slice(1)) || closing.trim() !== "]") return undefined;
  if (!wanted.every((value) => typeof value === "string")) return undefined;

  const blocks = new Map<unknown, string[]>();
  let above: string[] = [];
  let indent = "  ";
  for (const line of lines) {
    if (NO_ENTRY.test(line)) {
      above.push(line);
      continue;
    }
    const [, margin = "", literal, comment] = ENTRY.exec(line) ?? [];
    if (!literal) return undefined;
    indent = margin;
    const { value } = parse(`value = ${literal}`);
    // A comment above an entry that goes may be the heading of those after it.
    if (blocks.has(value) || !wanted.some((other) => other === value)) continue;
    blocks.set(value, [...above, `${margin}${literal},${comment}`]);
    above = [];
  }
  const entries = wanted.flatMap((value) => blocks.get(value) ?? `${indent}${basicString(value)},`);
  return [opening, ...entries, ...above, closing].join(newlineOf(list));
}
