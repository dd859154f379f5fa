// Finds the Markdown files that are items, without opening any.

import { posix } from "node:path";
import type { PackageFormat } from "../../model/package/items.ts";
import { childPath, contains, type File, type Folder, find, findFile, MAX_LEVELS } from "./files.ts";
import {
  COPILOT_SUFFIX,
  DOCUMENT_SUFFIX,
  type DocumentKind,
  type Flavor,
  LIST_KEYS,
  MARKDOWN,
  NOT_AN_ITEM,
  SKILL_FILE,
  type Start,
} from "./layouts.ts";
import { noteFault, type Reading, warn } from "./reading.ts";

export interface Found {
  kind: DocumentKind;
  name: string;
  /** The folders between the kind's own folder and the item. */
  groups: string[];
  file: File;
  /** Where a skill's support files are. */
  folder?: Folder;
  /** A rule that is always on. */
  isContext?: boolean;
  flavor?: Flavor;
  format?: PackageFormat;
  /** A manifest names this very skill, not a folder of skills. */
  isListed?: boolean;
  /** The key under which a manifest lists this very command. */
  listedAs?: string;
  isStray?: boolean;
  /** The user asked for it with `include`. */
  isIncluded?: boolean;
}

/** Each real file once, in the order of `starts`. `rootName` is for a skill at the root. */
export function discover(reading: Reading, kind: DocumentKind, starts: Start[], rootName: string): Found[] {
  const found = new Map<File, Found>();
  for (const start of starts) {
    for (const item of discoverFrom(reading, kind, start, rootName))
      if (!found.has(item.file)) found.set(item.file, item);
  }
  return [...found.values()];
}

function discoverFrom(reading: Reading, kind: DocumentKind, start: Start, rootName: string): Found[] {
  const found: Found[] = [];
  const searched = new Set<Folder>();
  const { format } = reading.layout;
  const top = kind === "skill" && posix.basename(start.path) === SKILL_FILE ? posix.dirname(start.path) : start.path;
  const topNode = find(reading.root, top);
  if (topNode && !(kind === "skill" && start.fromGlob && isInsideSkill(topNode))) visit(topNode, top, []);
  return found;

  /** `trail` leads from the start to `node`; `path` is how it was reached, which may be through links. */
  function visit(node: File | Folder, path: string, trail: string[]): void {
    const name = path === "." ? rootName : posix.basename(path);
    // A `skills/SKILL.md` is an index of the skills beside it, which must not become its support files.
    const isIndex = kind === "skill" && posix.basename(path) === LIST_KEYS.skill && trail.length === 0;
    const item = asItem(kind, node, isIndex ? rootName : name, start);
    const flavor = COPILOT_SUFFIX.test(name) ? "copilot" : start.flavor;
    const isListed = trail.length === 0;
    const listedAs = isListed && kind === "command" ? start.listedAs : undefined;
    if (item) found.push({ kind, groups: trail.slice(0, -1), flavor, format, isListed, listedAs, ...item });
    if (item && !isIndex) return;
    if (start.isFlat && trail.length > 0) {
      warnOfMisspelling(node, path);
      return;
    }
    // Among commands, Claude Code takes such a folder for one skill, whatever the file's case.
    if (start.takesStrays && kind === "command" && skillFilesIn(node).length > 0) return;

    if (node.type === "folder" && !searched.has(node)) {
      searched.add(node);
      warnOfMisspelling(node, path);
      if (trail.length < MAX_LEVELS) search(node, path, trail);
      else {
        warn(reading, "ITEM_SKIPPED", path, `${path} is ${MAX_LEVELS} levels deep, so it is not searched`);
        noteFault(reading, path, `it is ${MAX_LEVELS} levels deep, so it is not searched`);
      }
    }
  }

  function warnOfMisspelling(node: File | Folder, path: string): void {
    if (kind !== "skill" || posix.basename(path) === LIST_KEYS.command) return;
    for (const name of skillFilesIn(node).filter((one) => one !== SKILL_FILE)) {
      warn(
        reading,
        "ITEM_UNUSABLE",
        posix.join(path, name),
        `${posix.join(path, name)} is not named ${SKILL_FILE} exactly`,
      );
      noteFault(reading, posix.join(path, name), `it is not named ${SKILL_FILE} exactly`);
    }
  }

  function search(folder: Folder, path: string, trail: string[]): void {
    for (const name of distinctNames(reading, folder)) {
      const child = find(folder, name);
      if (!child) continue;
      // Descending from the root, or along a link back up, would take fixtures and docs for items.
      const isOffLimits = child.type === "folder" && (!folder.parent || contains(child, folder.path));
      if (!isOffLimits || asItem(kind, child, name, start)) visit(child, posix.join(path, name), [...trail, name]);
    }
  }
}

function asItem(
  kind: DocumentKind,
  node: File | Folder,
  name: string,
  { only = MARKDOWN, takesStrays }: Start,
): Omit<Found, "kind" | "groups"> | undefined {
  if (kind === "skill") {
    const file = node.type === "folder" && findFile(node, SKILL_FILE);
    return file ? { name, file, folder: node } : undefined;
  }
  const isStray = NOT_AN_ITEM.test(name);
  const isItem = node.type === "file" && only.test(name) && (takesStrays || !isStray);
  return isItem ? { name: name.replace(DOCUMENT_SUFFIX, ""), file: node, isStray } : undefined;
}

/** Of names that differ only in case, macOS and Windows hold one, so every machine reads only the first. */
function distinctNames(reading: Reading, folder: Folder): string[] {
  const names = new Map<string, string>();
  for (const name of folder.children.keys()) {
    if (name === "node_modules" || name.startsWith("._")) continue;
    const twin = names.get(name.toLowerCase());
    if (twin)
      warn(
        reading,
        "ITEM_SKIPPED",
        childPath(folder, name),
        `${childPath(folder, name)} differs from ${twin} only in case, so it is skipped`,
      );
    else names.set(name.toLowerCase(), name);
  }
  return [...names.values()];
}

function isInsideSkill(node: File | Folder): boolean {
  const parent = node.type === "folder" ? node.parent : undefined;
  return parent?.parent !== undefined && (parent.children.has(SKILL_FILE) || isInsideSkill(parent));
}

function skillFilesIn(node: File | Folder): string[] {
  return node.type === "folder" ? [...node.children.keys()].filter((name) => name.toUpperCase() === "SKILL.MD") : [];
}
