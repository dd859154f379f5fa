// A skill may point out of its folder with `../`. The system resolves that through our link into the package, but
// an agent that tidies the path first looks beside the link. So the same file has to be found there too.

import { join, posix } from "node:path";
import { forwardSlashes } from "../../base/paths.ts";
import type { Placed } from "../../model/agent/placed.ts";
import type { PlanBuilder } from "../../model/agent/plan.ts";
import type { Skill } from "../../model/package/items.ts";
import { copyFiles, entriesAt } from "./copies.ts";
import { localizeFile } from "./references.ts";

/** Places beside the skills folder from which some agent would load what it finds. */
const LOADED =
  /^(\.|(agents|bin|commands|extensions|hooks|lsp|monitors|node_modules|output-styles|plugin|policies|prompts|rule-texts|rules|run|subagents|texts|themes|tools|workflows)(\/|$)|[^/]*\.(json|toml|[cm]?[jt]s)$|(AGENTS|CLAUDE|GEMINI|SKILL|rules)\.md$)/i;

const SKILL_FILE = /(^|\/)SKILL\.md$/i;

/** Shared by the skills of one folder. */
export interface Bridges {
  copies: boolean;
  /** From each place in the generation that was filled to its source. */
  built: Map<string, string>;
}

/** Plans what `home/../x` needs, and gives `body` with an absolute path wherever that place is not free. */
export function bridgeReferences(
  builder: PlanBuilder,
  skill: Placed<Skill>,
  home: string,
  body: string,
  bridges: Bridges,
): string {
  const blocked = skill.outsideReferences().filter((reference) => !bridge(builder, skill, home, reference, bridges));
  if (blocked.length === 0) return body;
  return body.replace(/(?<![\w./-])(?:\.\.\/)+[^\s`'"<>()[\]#*,;]*/g, (written) => {
    const path = posix.normalize(written);
    const isBlocked = blocked.some((reference) => path.startsWith(reference.replace(/\/$/, "")));
    return isBlocked ? forwardSlashes(join(skill.from.tree.dir, skill.dir, written)) : written;
  });
}

function bridge(
  builder: PlanBuilder,
  skill: Placed<Skill>,
  home: string,
  reference: string,
  { copies, built }: Bridges,
): boolean {
  const { tree } = skill.from;
  const target = posix.join(skill.dir, reference).replace(/\/$|^\.\/?$/, "");
  const place = posix.join(home, reference).replace(/\/$/, "");
  const skillsDir = posix.dirname(home);
  const entries = entriesAt(tree, target);
  // It lies behind a link, so its content is not among the entries.
  const isUnlisted = entries.length === 0;

  if (place.startsWith(`${skillsDir}/`)) {
    const [folder = "", ...inner] = posix.relative(skillsDir, place).split("/");
    const neighbour = builder.items.skill.find(
      (one) => builder.names.of(one).file.toLowerCase() === folder.toLowerCase(),
    );
    if (neighbour)
      return (
        neighbour.from === skill.from &&
        builder.names.of(neighbour).file === folder &&
        posix.join(neighbour.dir, ...inner) === target
      );
    if (place.startsWith("/")) return false;
    const { command, subagent, rule } = builder.items;
    const mayBeNamedSo = (item: Placed & { slug: string }) =>
      [item.alias, item.slug, builder.names.of(item).file.toLowerCase()].some((name) =>
        folder.toLowerCase().startsWith(name),
      );
    // Any of these may become a skill of that name.
    if ([...command, ...subagent, ...rule].some(mayBeNamedSo)) return false;
    const mayHoldSkill = isUnlisted || entries.some(({ path, type }) => type === "link" || SKILL_FILE.test(path));
    if (mayHoldSkill || SKILL_FILE.test(place) || (inner.length === 0 && folder.endsWith(".md"))) return false;
  } else {
    const besideSkills = posix.relative(posix.dirname(skillsDir), place);
    // In the project, the places beside the skills folder are the user's.
    if (place.startsWith("/") || besideSkills === "" || place === skillsDir || LOADED.test(besideSkills)) return false;
  }

  const source = join(tree.dir, target);
  if (builder.has(place))
    return [...built].some(
      ([at, to]) => `${place}/`.startsWith(`${at}/`) && join(to, posix.relative(at, place)) === source,
    );
  const rewritten = localizeFile(target, skill, builder);
  if (rewritten) builder.write(place, rewritten);
  else if (copies) copyFiles(builder, tree, target, place);
  else builder.link(place, source);
  built.set(place, source);
  return true;
}
