// Keeps `gc` from removing a tree that a running command uses. Each command lists its trees in a lease file. Adding to
// that list and collecting take the same lock, so `gc` either sees a lease or has finished before the tree is read.
import { appendFileSync } from "node:fs";
import { basename, join } from "node:path";
import { hasCode } from "../../base/errors.ts";
import { withFileLockSync } from "../../base/file-lock.ts";
import { draftOwner, draftPath, listIfExists, readIfExists } from "../../base/files.ts";
import { isRunning } from "../../base/processes.ts";
import type { Home } from "../../model/home.ts";
import { discard, releaseWorkspaces } from "../sources/workspace.ts";

/** The names on disk are those of version 0.1, whose commands may share this cache. */
const LEASE = "claim";

/** This process's lease file in each cache. */
const own = new Map<string, string>();
let commandsInFlight = 0;

function leasesDirectory(home: Home): string {
  return join(home.cache, "claims");
}

/** The tree at `path` stays from now until this process ends, or all of its `asCommand` calls have. */
export function leaseTree(home: Home, path: string): void {
  const dir = leasesDirectory(home);
  if (own.size === 0) process.once("exit", releaseTrees);
  const file = own.get(dir) ?? draftPath(dir, LEASE);
  own.set(dir, file);
  const append = () => appendFileSync(file, `${basename(path)}\n`);
  // A cache that cannot be written can still be read, and a suspended command must not stop all others.
  for (const attempt of [() => withLeasesLock(home, append), append]) {
    try {
      attempt();
      return;
    } catch (error) {
      if (!hasCode(error, "BUSY", "EACCES", "EPERM", "EROFS", "ENOSPC", "EDQUOT", "ENOENT")) throw error;
    }
  }
}

/** For a process that outlives its commands, and would otherwise keep every tree and clone that it has ever used. */
export async function asCommand<T>(work: () => Promise<T> | T): Promise<T> {
  commandsInFlight++;
  try {
    return await work();
  } finally {
    if (--commandsInFlight === 0) {
      releaseTrees();
      releaseWorkspaces();
    }
  }
}

function releaseTrees(): void {
  for (const file of own.values()) discard(file);
}

/** The names of the trees that other running commands use. */
export function leasedTrees(home: Home): string[] {
  const dir = leasesDirectory(home);
  return listIfExists(dir).flatMap(({ name }) => {
    const pid = draftOwner(name);
    if (!name.startsWith(`.${LEASE}.`) || pid === undefined || pid === process.pid || !isRunning(pid)) return [];
    return readIfExists(join(dir, name))?.toString().split("\n") ?? [];
  });
}

/** No command starts to use a tree while `work` runs, so `work` must be brief. */
export function withLeasesLock<T>(home: Home, work: () => T): T {
  return withFileLockSync(join(leasesDirectory(home), "lock"), work);
}
