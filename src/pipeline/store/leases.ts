// Keeps `gc` from removing a tree that a running command uses. Each command lists its trees in a claim file. Adding to
// that list and collecting take the same lock, so `gc` either sees a claim or has finished before the tree is read.
import { appendFileSync } from "node:fs";
import { basename, join } from "node:path";
import { hasCode } from "../../base/errors.ts";
import { withFileLockSync } from "../../base/file-lock.ts";
import { draftOwner, draftPath, listIfExists, readIfExists } from "../../base/files.ts";
import { isRunning } from "../../base/processes.ts";
import type { Home } from "../../model/home.ts";
import { discard } from "../sources/workspace.ts";

const CLAIM = "claim";

/** This process's claim file in each folder of claims. */
const own = new Map<string, string>();
let commandsInFlight = 0;

function claimsDirectory(home: Home): string {
  return join(home.cache, "claims");
}

/** The tree at `path` stays from now until this process ends, or all of its `asCommand` calls have. */
export function leaseTree(home: Home, path: string): void {
  const dir = claimsDirectory(home);
  if (own.size === 0) process.once("exit", releaseTrees);
  const file = own.get(dir) ?? draftPath(dir, CLAIM);
  own.set(dir, file);
  try {
    withClaimsLock(home, () => appendFileSync(file, `${basename(path)}\n`));
  } catch (error) {
    // A cache that cannot be written can still be read.
    if (!hasCode(error, "EACCES", "EPERM", "EROFS", "ENOSPC", "EDQUOT")) throw error;
  }
}

/** For a process that outlives its commands, and would otherwise keep every tree that it has ever used. */
export async function asCommand<T>(work: () => Promise<T> | T): Promise<T> {
  commandsInFlight++;
  try {
    return await work();
  } finally {
    if (--commandsInFlight === 0) releaseTrees();
  }
}

function releaseTrees(): void {
  for (const file of own.values()) discard(file);
}

/** The names of the trees that other running commands use. */
export function leasedTrees(home: Home): string[] {
  const dir = claimsDirectory(home);
  return listIfExists(dir).flatMap(({ name }) => {
    const pid = draftOwner(name);
    if (!name.startsWith(`.${CLAIM}.`) || pid === undefined || pid === process.pid || !isRunning(pid)) return [];
    return readIfExists(join(dir, name))?.toString().split("\n") ?? [];
  });
}

/** No command starts to use a tree while `work` runs, so `work` must be brief. */
export function withClaimsLock<T>(home: Home, work: () => T): T {
  return withFileLockSync(join(claimsDirectory(home), "lock"), work);
}
