import { lstatSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { hasCode } from "../../base/errors.ts";
import { draftOwner, draftPath, listIfExists, removeTree } from "../../base/files.ts";
import { isRunning } from "../../base/processes.ts";
import type { Context } from "../../model/context.ts";

/** No command runs this long, so a draft this old belongs to an earlier holder of its pid. */
const ABANDONED_MS = 24 * 3_600_000;

export function tempDirectory({ home }: Context): string {
  return join(home.cache, "tmp");
}

/** Gives `work` a folder on the cache's file system, which is gone afterwards. */
export async function withWorkspace<T>(context: Context, work: (dir: string) => Promise<T> | T): Promise<T> {
  const dir = draftPath(tempDirectory(context));
  mkdirSync(dir, { recursive: true });
  try {
    return await work(dir);
  } finally {
    removeTree(dir);
  }
}

const lasting = new Set<string>();

/** A folder on the cache's file system that stays until the process ends, or until `releaseWorkspaces`. */
export function lastingWorkspace(context: Context): string {
  const dir = draftPath(tempDirectory(context));
  mkdirSync(dir, { recursive: true });
  if (!process.listeners("exit").includes(releaseWorkspaces)) process.once("exit", releaseWorkspaces);
  lasting.add(dir);
  return dir;
}

export function releaseWorkspaces(): void {
  for (const dir of lasting) discard(dir);
  lasting.clear();
}

/** The drafts in `dir` that killed commands left. */
export function abandonedIn(dir: string): string[] {
  return listIfExists(dir).flatMap(({ name }) => {
    const pid = draftOwner(name);
    if (pid === undefined) return [];
    const path = join(dir, name);
    const stats = lstatSync(path, { throwIfNoEntry: false });
    return stats && (!isRunning(pid) || Date.now() - stats.mtimeMs > ABANDONED_MS) ? path : [];
  });
}

/** What cannot go now, because another command is at it or the cache is read-only, goes another time. */
export function discard(path: string): void {
  try {
    removeTree(path);
  } catch (error) {
    if (!hasCode(error, "ENOENT", "ENOTEMPTY", "EBUSY", "EACCES", "EPERM", "EROFS")) throw error;
  }
}
