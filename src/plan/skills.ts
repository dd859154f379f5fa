import { join, posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { writeDocument } from "../base/frontmatter.ts";
import { unique } from "../base/values.ts";
import type { Document, Skill } from "../model/items.ts";
import type { Draft, Placed } from "../model/plan.ts";
import { copyFiles, entriesAt } from "./copies.ts";
import { type Bridges, bridgeReferences } from "./outside-references.ts";
import { localize, localizeFields } from "./references.ts";

/** Where and how an agent takes skills. */
export interface SkillFormat {
  /** The folder of skill folders, in the generation. */
  dir: string;
  longestDescription?: number;
  /** In bytes. The agent ignores all of a longer frontmatter. */
  longestFrontmatter?: number;
  /** Hides from the agent what it would misread in a body. */
  asText?(body: string): string;
  /** The agent follows no links. */
  copies?: boolean;
  /**
   * How a skill is kept from the model until the user calls it: by `disable-model-invocation`, by files of the
   * agent's own, or not at all.
   */
  explicitOnly: "frontmatter" | Record<string, string> | false;
  /** Such files besides the frontmatter, for a folder that several agents read. */
  explicitOnlyFiles?: Record<string, string>;
}

export const OPENAI_EXPLICIT_ONLY = { "agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n" };

export const SKILL_FILE = "SKILL.md";
/** A skill at a package's root has these beside it, and an agent would take its folder for a plugin. */
const PLUGIN_MARKERS = /^\.\w+-plugin(\/|$)/;

export function placeSkills(draft: Draft, given: SkillFormat): void {
  const format = draft.ejection ? { ...given, copies: true } : given;
  const bridges: Bridges = { copies: !!format.copies, built: new Map() };
  for (const skill of draft.items.skill) placeSkill(draft, skill, format, bridges);
}

/** A skill that needs no change is one link to the package's shared copy; any other gets a `SKILL.md` of its own. */
function placeSkill(draft: Draft, skill: Placed<Skill>, format: SkillFormat, bridges: Bridges): void {
  const home = posix.join(format.dir, skill.alias);
  const fields = fitFrontmatter(draft, skill, format, {
    ...localizeFields(skill.fields, skill, draft),
    name: skill.alias,
    description: fitDescription(draft, skill, format),
    ...explicitOnlyFields(draft, skill, format, skill.implicit),
  });
  const body = bridgeReferences(draft, skill, home, bodyFor(draft, skill, format, skill.body), bridges);

  const contents = contentsOf(skill);
  const extras = Object.entries(explicitOnlyFiles(format, skill.implicit)).filter(([file]) => !contents.has(file));
  const isUnchanged =
    skill.wellFormed &&
    skill.path === posix.join(skill.dir, SKILL_FILE) &&
    body === skill.body &&
    isDeepStrictEqual(fields, skill.fields);
  const files = [...contents.keys()].filter((file) => !PLUGIN_MARKERS.test(file));
  const source = join(skill.from.tree.dir, skill.dir);

  if (isUnchanged && !format.copies && extras.length === 0 && files.length === contents.size) draft.link(home, source);
  else {
    const ownFile = posix.join(home, SKILL_FILE);
    if (isUnchanged) draft.copy(ownFile, join(source, SKILL_FILE));
    else draft.write(ownFile, writeDocument(fields, body));
    for (const [file, content] of extras) draft.write(posix.join(home, file), content);
    const rest = files.filter((file) => file.toUpperCase() !== SKILL_FILE.toUpperCase());
    if (format.copies) copyFiles(draft, skill.from.tree, skill.dir, home, (file) => !PLUGIN_MARKERS.test(file));
    else linkAround(draft, rest, source, home);
  }
  draft.locate(skill, posix.join(home, SKILL_FILE));
  draft.deliver(skill, "native", draft.naming.qualifier + skill.alias);
}

/** Leaves out the largest optional keys until the rest fits. */
function fitFrontmatter(draft: Draft, skill: Placed<Skill>, format: SkillFormat, fields: Record<string, unknown>) {
  const sizeOf = (some: Record<string, unknown>) => Buffer.byteLength(writeDocument(some, ""));
  if (!format.longestFrontmatter || sizeOf(fields) <= format.longestFrontmatter) return fields;
  const [largest] = Object.keys(fields)
    .filter((key) => key !== "name" && key !== "description")
    .sort((a, b) => sizeOf({ [b]: fields[b] }) - sizeOf({ [a]: fields[a] }));
  if (largest === undefined) return fields;
  draft.drop(skill, largest, `its \`${largest}\` is left out, since the agent ignores a frontmatter this long`);
  const { [largest]: _dropped, ...rest } = fields;
  return fitFrontmatter(draft, skill, format, rest);
}

export function bodyFor(draft: Draft, item: Placed, { asText = (text) => text }: SkillFormat, body: string): string {
  return asText(localize(body, item, draft));
}

export function fitDescription(
  draft: Draft,
  item: Placed & Document,
  format: SkillFormat,
  text = item.description,
): string {
  const description = localize(text, item, draft);
  const { longestDescription: longest = Number.POSITIVE_INFINITY } = format;
  if (description.length <= longest) return description;
  draft.note(item, `its description is cut to ${longest} characters`);
  return `${description.slice(0, longest - 3).replace(/[\ud800-\udbff]$/, "")}...`;
}

export function explicitOnlyFields(draft: Draft, item: Placed, { explicitOnly }: SkillFormat, implicit: boolean) {
  if (!implicit && !explicitOnly) {
    draft.degrade(item, "it is meant to run only when you ask, but the model can pick it too");
    draft.drop(item, "disable-model-invocation");
  }
  return !implicit && explicitOnly === "frontmatter" ? { "disable-model-invocation": true } : {};
}

export function explicitOnlyFiles(format: SkillFormat, implicit: boolean): Record<string, string> {
  if (implicit) return {};
  return typeof format.explicitOnly === "object" ? format.explicitOnly : (format.explicitOnlyFiles ?? {});
}

function contentsOf({ from, dir }: Placed<Skill>): Set<string> {
  const start = dir === "" ? 0 : dir.length + 1;
  return new Set(entriesAt(from.tree, dir).map(({ path }) => path.slice(start)));
}

/** Links each file's outermost folder that holds nothing of ours. */
function linkAround(draft: Draft, files: string[], source: string, home: string): void {
  for (const name of unique(files.map((file) => file.replace(/\/.*/s, "")))) {
    const inner = files.flatMap((file) => (file.startsWith(`${name}/`) ? [file.slice(name.length + 1)] : []));
    const place = posix.join(home, name);
    if (draft.has(place)) linkAround(draft, inner, join(source, name), place);
    else draft.link(place, join(source, name));
  }
}
