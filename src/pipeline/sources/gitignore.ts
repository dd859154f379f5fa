import { existsSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import ignore, { type Ignore } from "ignore";
import { readIfExists } from "../../base/files.ts";
import { type Stamp, stampOf } from "../../base/stamps.ts";
import { decodeText } from "../../base/text.ts";

/**
 * The `.gitignore` files that apply in a folder, the nearest first. A user's own exclude files are not among them:
 * they would give teammates different packages.
 */
export type IgnoreRules = readonly { dir: string; patterns: Ignore }[];

/** The rules that the repository around `dir` has for it. A folder that is ignored as a whole gets none. */
export function rulesAbove(dir: string, stamps: Stamp[]): IgnoreRules {
  const ancestors: string[] = [];
  for (let current = dir; !existsSync(join(current, ".git")); current = dirname(current)) {
    if (dirname(current) === current) return [];
    ancestors.unshift(dirname(current));
  }
  const rules = ancestors.reduce<IgnoreRules>((outer, ancestor) => rulesIn(ancestor, outer, stamps), []);
  return isIgnored(rules, dir, true) ? [] : rules;
}

export function rulesIn(dir: string, outer: IgnoreRules, stamps: Stamp[]): IgnoreRules {
  const file = join(dir, ".gitignore");
  stamps.push(stampOf(file));
  const bytes = readIfExists(file);
  return bytes ? [{ dir, patterns: ignore({ ignorecase: false }).add(decodeText(bytes)) }, ...outer] : outer;
}

export function isIgnored(rules: IgnoreRules, path: string, isFolder: boolean): boolean {
  for (const { dir, patterns } of rules) {
    const name = seenFrom(dir, path) + (isFolder ? "/" : "");
    // The library throws on a name made of dots alone.
    if (!ignore.isPathValid(name)) continue;
    const { ignored, unignored } = patterns.test(name);
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** Where a nearer file brought an ignored folder back, the farther ones must not hide what is in it. */
export function rulesEntering(folder: string, rules: IgnoreRules): IgnoreRules {
  return rules.map((rule) => {
    const name = `${seenFrom(rule.dir, folder)}/`;
    if (!ignore.isPathValid(name) || !rule.patterns.ignores(name)) return rule;
    const exception = `!/${name.replace(/[\\*?[]/g, "\\$&")}`;
    return { dir: rule.dir, patterns: ignore({ ignorecase: false }).add(rule.patterns).add(exception) };
  });
}

function seenFrom(dir: string, path: string): string {
  return relative(dir, path).replaceAll(sep, "/");
}
