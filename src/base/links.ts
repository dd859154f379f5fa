// Some disks hold no links (FAT, many network shares), and Windows lets anyone link a folder but not a file.
import { copyFileSync, mkdirSync, readlinkSync, realpathSync, type Stats, statSync, symlinkSync } from "node:fs";
import { dirname, join, posix, resolve } from "node:path";
import { hasCode } from "./errors.ts";
import { draftPath, listIfExists, removeTree } from "./files.ts";

const WINDOWS = process.platform === "win32";
export const LINKS_FILES = !WINDOWS;
/** libuv gives Windows' "incorrect function" as EISDIR, and a junction to a share as EINVAL. */
const NO_LINKS = ["EPERM", "ENOTSUP", "ENOSYS", "EINVAL", "EISDIR", "UNKNOWN"];

/** `finalPath` is where the link will be, since a junction's target is absolute. */
export function createLink(path: string, target: string, finalPath = path): void {
  if (WINDOWS) symlinkSync(resolve(dirname(finalPath), target), path, "junction");
  else symlinkSync(target, path);
}

/** Says whether the link was made. If not, the caller copies. */
export function tryLink(path: string, target: string): boolean {
  if (!LINKS_FILES && statOrNothing(resolve(dirname(path), target))?.isFile()) return false;
  return isMade(() => createLink(path, target));
}

/** Repeats a user's link as it is spelled, which Windows allows only in Developer Mode. Says whether it was made. */
export function copyLink(link: string, path: string): boolean {
  return isMade(() => symlinkSync(readlinkSync(link), path, statOrNothing(link)?.isDirectory() ? "dir" : "file"));
}

function isMade(makeLink: () => void): boolean {
  try {
    makeLink();
    return true;
  } catch (error) {
    if (hasCode(error, ...NO_LINKS)) return false;
    throw error;
  }
}

/** Whether links can be made in `dir`, which must exist. */
export function holdsLinks(dir: string): boolean {
  const probe = draftPath(dir, "link");
  try {
    return tryLink(probe, `${probe}.absent`);
  } finally {
    removeTree(probe);
  }
}

export interface FollowedEntry {
  /** From the root, `/`-separated, and empty for the root itself. */
  path: string;
  file: string;
  stats: Stats;
}

/** The files and folders that a copy of `root` holds, parents first. Links that dangle or lead back up are left out. */
export function followTree(root: string, path = "", above: string[] = []): FollowedEntry[] {
  const file = path ? join(root, path) : root;
  const stats = statOrNothing(file);
  if (!stats?.isDirectory()) return stats?.isFile() ? [{ path, file, stats }] : [];
  const real = realpathSync(file);
  if (above.includes(real)) return [];
  const below = listIfExists(file).flatMap(({ name }) => followTree(root, posix.join(path, name), [...above, real]));
  return [{ path, file, stats }, ...below];
}

/** What stands in for a link to `source`. */
export function copyTree(source: string, place: string): void {
  mkdirSync(dirname(place), { recursive: true });
  for (const { path, file, stats } of followTree(source)) {
    if (stats.isDirectory()) mkdirSync(join(place, path));
    else copyFileSync(file, join(place, path));
  }
}

/** Windows refuses even this for some files of a profile. */
export function statOrNothing(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR", "ELOOP", "EBUSY", "EPERM", "EACCES")) return undefined;
    throw error;
  }
}
