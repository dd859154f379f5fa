// A short glob can stand for millions of others, or take years to match. Each is measured before anything uses it.
import { checkLimit, type LimitName, type Limits } from "../limits.ts";

const INNERMOST_CHOICE = /\{(?=[^{},]*,)([^{}]*)\}/;

/** The tools whose rules hold a glob, as in `Read(src/**)`. */
const PATH_RULE = /\b(?:Read|Edit|MultiEdit|Write|Glob|Grep)\(/;

/** The globs with every `{a,b}` spelled out. */
export function spellOut(globs: string[]): string[] {
  const spelled = new Set<string>();
  const seen = new Set<string>();
  const pending = globs.toReversed();
  for (let glob = pending.pop(); glob !== undefined; glob = pending.pop()) {
    if (seen.has(glob)) continue;
    seen.add(glob);
    const whole = glob;
    const choices = INNERMOST_CHOICE.exec(whole)?.[1]?.split(",");
    if (choices) pending.push(...choices.reverse().map((choice) => whole.replace(INNERMOST_CHOICE, () => choice)));
    else spelled.add(whole);
  }
  return [...spelled];
}

/** `place` names the file that has them. */
export function checkGlobs(
  limits: Limits,
  globs: string[],
  place: string,
  wildcards: LimitName = "globWildcards",
): void {
  for (const glob of globs) checkLimit(limits, "globLength", glob.length, `A glob in ${place}`);
  checkLimit(
    limits,
    "globChoices",
    globs.reduce((sum, glob) => sum + countChoices(glob), 0),
    place,
  );
  for (const glob of spellOut(globs))
    checkLimit(limits, wildcards, glob.match(/\*+|\+\(/g)?.length ?? 0, `A glob in ${place}`);
}

export function checkToolRules(limits: Limits, path: string, rules: string[]): void {
  const globs = rules.filter((rule) => PATH_RULE.test(rule));
  checkGlobs(limits, globs, path);
}

/** Repeats count too, since an agent that spells the glob out makes each of them. */
function countChoices(glob: string): number {
  const outer: { sum: number; product: number }[] = [];
  let level = { sum: 0, product: 1 };
  const close = () => {
    const count = level.sum + level.product;
    level = outer.pop() ?? level;
    level.product *= count;
  };
  for (const character of glob) {
    if (character === "{") {
      outer.push(level);
      level = { sum: 0, product: 1 };
    } else if (outer.length > 0 && character === ",") level = { sum: level.sum + level.product, product: 1 };
    else if (outer.length > 0 && character === "}") close();
  }
  while (outer.length > 0) close();
  return level.product;
}
