// Decides where to look for each Markdown kind.

import { posix } from "node:path";
import { mapValues } from "../../base/values.ts";
import { findContextFiles } from "./context-files.ts";
import { discover, type Found } from "./discover.ts";
import { findFile } from "./files.ts";
import { BARE_SKILL, type DocumentKind, LIST_KEYS, OVERLAY_LAYOUT, SKILL_FILE, type Start } from "./layouts.ts";
import { type Config, declaredPaths, exclusionsOf, hasOnlyListedItems, replacesDefault } from "./manifests.ts";
import { type Reading, warn } from "./reading.ts";
import { slugOf } from "./slugs.ts";

const HOLDS_NO_ITEMS =
  /^(?:\..*|node_modules|vendor|dist|build|docs?|tests?|__tests__|testdata|fixtures?|examples?|templates?)$/i;

export type FoundByKind = Record<DocumentKind, Found[]>;
export const DOCUMENT_KINDS = Object.keys(LIST_KEYS) as DocumentKind[];

/** `name` is the package's. */
export function findDocuments(reading: Reading, manifests: Config[], name: string): FoundByKind {
  const onlyListed = hasOnlyListedItems(reading, manifests);
  return mapValues(LIST_KEYS, (key, kindName) => {
    const kind = kindName as DocumentKind;
    const hasDefaults = !onlyListed && !replacesDefault(reading, manifests, key);
    const defaults = hasDefaults ? [...(reading.layout.folders[kind] ?? []), ...rootAsFolderOf(reading, kind)] : [];
    const listed = declaredPaths(reading, manifests, key).map((start) => ({
      ...reading.layout.listed?.[kind],
      ...start,
    }));
    const isExcluded = exclusionsOf(reading, manifests, key);
    const found = discover(reading, kind, [...defaults, ...listed], name).filter(({ file }) => !isExcluded(file.path));
    if (kind === "rule") {
      const context = contextRules(reading, manifests, name);
      return [...context, ...found.filter(({ file }) => !context.some((rule) => rule.file === file))];
    }
    if (kind === "command") return withoutTwins(found);
    return kind === "skill" && hasDefaults ? withStraySkills(reading, found, name) : found;
  }) as FoundByKind;
}

/** Two files of this name are one item, written for two agents. */
export function fullName({ groups, name }: Found): string {
  return slugOf([...groups, name].join("-"));
}

/** Someone who adds a repository's `agents/` folder means the subagents in it. */
function rootAsFolderOf(reading: Reading, kind: DocumentKind): Start[] {
  const key = LIST_KEYS[kind];
  const isMeant = kind !== "skill" && lacksManifest(reading) && posix.basename(reading.module) === key;
  const holdsItemFolders = Object.values(LIST_KEYS).some((folder) => reading.root.children.has(folder));
  return isMeant && !holdsItemFolders ? topLevel(reading) : [];
}

/** Adds the skill at the root or, in a collection without a `skills/` folder, those at any depth. */
function withStraySkills(reading: Reading, found: Found[], name: string): Found[] {
  const rootSkill = findFile(reading.root, SKILL_FILE);
  if (!rootSkill) {
    const hasOwn = found.some(({ file }) => !file.path.startsWith("."));
    if (hasOwn || !lacksManifest(reading)) return found;
    const stray = discover(reading, "skill", topLevel(reading), name).filter(
      ({ groups, file }) =>
        !groups.some((group) => HOLDS_NO_ITEMS.test(group)) && !found.some((known) => known.file === file),
    );
    return [...stray, ...found];
  }
  if (found.length === 0) return discover(reading, "skill", [{ path: "." }], name);
  if (!found.some(({ file }) => file === rootSkill)) {
    warn(
      reading,
      "ITEM_SKIPPED",
      SKILL_FILE,
      `${SKILL_FILE} is skipped, as the plugin has other skills and does not list "." in \`skills\``,
    );
  }
  return found;
}

/** A package for several agents has each command in Markdown, and again in Gemini's or pi's syntax. */
function withoutTwins(commands: Found[]): Found[] {
  const isForeign = ({ flavor }: Found) => flavor === "gemini" || flavor === "pi";
  const neutral = new Set(commands.filter((command) => !isForeign(command)).map(fullName));
  return commands.filter(
    (command) => !isForeign(command) || !(neutral.has(fullName(command)) || neutral.has(slugOf(command.name))),
  );
}

function contextRules(reading: Reading, manifests: Config[], name: string): Found[] {
  const declared = declaredPaths(reading, manifests, "contextFileName").map(({ path }) => path);
  const { contextFiles = [], format } = reading.layout;
  const rules = findContextFiles(reading, [...contextFiles, ...declared]).map((rule) => ({ ...rule, format }));
  // Every Gemini package has a `GEMINI.md`, so its stem would clash with all others.
  return rules.length === 1 && reading.layout !== OVERLAY_LAYOUT ? rules.map((rule) => ({ ...rule, name })) : rules;
}

function lacksManifest({ layout }: Reading): boolean {
  return layout.manifests.length === 0 && layout !== BARE_SKILL && layout !== OVERLAY_LAYOUT;
}

function topLevel({ root }: Reading): Start[] {
  const isWanted = (name: string) =>
    !HOLDS_NO_ITEMS.test(name) ||
    (name[0] !== "." && !/^template/i.test(name) && findFile(root, `${name}/${SKILL_FILE}`));
  return [...root.children.keys()].filter(isWanted).map((path) => ({ path }));
}
