import { lstatSync, readlinkSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { type Stamp, stampOf } from "../../base/stamps.ts";
import { compareUtf8 } from "../../base/text.ts";
import { type Visitor, walkTree } from "../../base/walk.ts";
import { checkLimit, type Limits } from "../../model/limits.ts";
import type { FileEntry, TreeEntry } from "../../model/package/tree.ts";
import { type IgnoreRules, isIgnored, rulesAbove, rulesEntering, rulesIn } from "./gitignore.ts";
import { addEntry, emptyListing, followLinks } from "./listing.ts";

export interface DirectoryContent {
  /** Sorted by `path`. It differs from the source's own where a link was followed. */
  files: { path: string; source: FileEntry }[];
  droppedLinks: string[];
  /** While these hold, reading again would give the same. */
  stamps: Stamp[];
}

interface DirectoryOptions {
  label: string;
  limits: Limits;
  /** Is asked with real paths. */
  isExcluded(path: string): boolean;
}

/** What the folder at the real path `root` contributes: no `.git`, nothing ignored, and links as their content. */
export function readDirectory(root: string, { label, limits, isExcluded }: DirectoryOptions): DirectoryContent {
  const listing = emptyListing();
  const stamps: Stamp[] = [stampOf(root)];

  function add(entry: TreeEntry): void {
    addEntry(listing, entry);
    checkLimit(limits, "packageFiles", listing.entries.size, label);
  }

  function visitorFor(dir: string, outer: IgnoreRules): Visitor {
    const hasRules = lstatSync(join(dir, ".gitignore"), { throwIfNoEntry: false })?.isFile();
    const rules = hasRules ? rulesIn(dir, outer, stamps) : outer;
    return ({ path, file, dirent }) => {
      if (dirent.name === ".git" || isExcluded(file) || isIgnored(rules, file, dirent.isDirectory())) return false;
      const stats = lstatSync(file);
      // A link cannot change without its folder changing. Sockets and pipes are no content.
      if (stats.isFile() || stats.isDirectory()) stamps.push(stampOf(file, stats));
      if (stats.isFile()) add({ type: "file", path, size: stats.size, executable: (stats.mode & 0o100) !== 0 });
      else if (stats.isSymbolicLink()) add({ type: "link", path, target: relativeTarget(file) });
      return stats.isDirectory() && visitorFor(file, rulesEntering(file, rules));
    };
  }
  walkTree(root, visitorFor(root, rulesAbove(root, stamps)));

  const content: DirectoryContent = { files: [], droppedLinks: [], stamps };
  for (const { path, source } of followLinks(listing, "", "")) {
    if (source) content.files.push({ path, source });
    else content.droppedLinks.push(path);
    checkLimit(limits, "packageFiles", content.files.length + content.droppedLinks.length, label);
  }
  content.files.sort((a, b) => compareUtf8(a.path, b.path));
  return content;
}

/** An absolute link may stay inside the folder too. */
function relativeTarget(link: string): string {
  const dir = dirname(link);
  return relative(dir, resolve(dir, readlinkSync(link))).replaceAll(sep, "/") || ".";
}
