import { type Dirent, lstatSync } from "node:fs";
import { join, sep } from "node:path";
import { ifExists, listIfExists } from "./files.ts";

export interface WalkEntry {
  /** From the root of the walk, `/`-separated. */
  path: string;
  /** The root joined with `path`, for file calls. */
  file: string;
  dirent: Dirent;
}

/**
 * Says whether to enter the entry, so a link is followed only if the visitor asks. To carry state down, such as ignore
 * rules, it returns the visitor for the entry's children.
 */
export type Visitor = (entry: WalkEntry) => boolean | Visitor;

/** Visits what is below `root`, depth first, a folder before its children. A folder that is gone counts as empty. */
export function walkTree(root: string, visitor: Visitor): void {
  function walk(dir: string, prefix: string, visit: Visitor): void {
    for (const dirent of listIfExists(dir)) {
      const entry = { path: prefix + dirent.name, file: dir + dirent.name, dirent };
      const next = visit(entry);
      if (next) walk(entry.file + sep, `${entry.path}/`, next === true ? visit : next);
    }
  }
  walk(join(root, sep), "", visitor);
}

/** Everything below `root`, folders included. Links are not followed. */
export function listTree(root: string): WalkEntry[] {
  const entries: WalkEntry[] = [];
  walkTree(root, (entry) => {
    entries.push(entry);
    return entry.dirent.isDirectory();
  });
  return entries;
}

/** The regular files below `root`. */
export function listFiles(root: string): WalkEntry[] {
  return listTree(root).filter(({ dirent }) => dirent.isFile());
}

/** In bytes: of a file, or of all that is below a folder. */
export function sizeOf(path: string): number {
  const statsOf = (file: string) => ifExists(() => lstatSync(file));
  const stats = statsOf(path);
  if (!stats?.isDirectory()) return stats?.size ?? 0;
  return listTree(path).reduce(
    (sum, { file, dirent }) => sum + (dirent.isDirectory() ? 0 : (statsOf(file)?.size ?? 0)),
    0,
  );
}
