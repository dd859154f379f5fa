// Keeps `gc` from taking a tree that a running command uses. A command first writes its claim and then looks for a
// collector; a collector first announces itself and then reads the claims. So one of the two always sees the other.
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { hasCode } from "../../base/errors.ts";
import { draftOwner, draftPath, listIfExists, readIfExists } from "../../base/files.ts";
import { isRunning } from "../../base/processes.ts";
import type { Home } from "../../model/home.ts";
import { discard } from "../sources/workspace.ts";

const CLAIM = "claim";
const COLLECTOR = "collector";
/** A collector only renames while it is announced. One that takes this long is stopped, or another process by now. */
const PATIENCE_MS = 10_000;

/** This process's claim file in each folder of claims. */
const own = new Map<string, string>();
let commandsInFlight = 0;

export function claimsDirectory(home: Home): string {
  return join(home.cache, "claims");
}

/** The tree at `path` stays from now until this process ends, or all of its `asCommand` calls have. */
export function claimTree(home: Home, path: string): void {
  const dir = claimsDirectory(home);
  if (own.size === 0) process.once("exit", releaseClaims);
  const file = own.get(dir) ?? draftPath(dir, CLAIM);
  own.set(dir, file);
  try {
    mkdirSync(dir, { recursive: true });
    appendFileSync(file, `${basename(path)}\n`);
  } catch (error) {
    // A cache that cannot be written can still be read.
    if (!hasCode(error, "EACCES", "EPERM", "EROFS", "ENOSPC", "EDQUOT")) throw error;
  }
  for (const end = Date.now() + PATIENCE_MS; othersFiles(dir, COLLECTOR).length > 0 && Date.now() < end; ) {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
  }
}

/** For a process that outlives its commands, and would otherwise keep every tree that it has ever used. */
export async function asCommand<T>(work: () => Promise<T> | T): Promise<T> {
  commandsInFlight++;
  try {
    return await work();
  } finally {
    if (--commandsInFlight === 0) releaseClaims();
  }
}

function releaseClaims(): void {
  for (const file of own.values()) discard(file);
}

/** The names of the trees that other running commands use. */
export function claimedTrees(home: Home): string[] {
  return othersFiles(claimsDirectory(home), CLAIM).flatMap((file) => readIfExists(file)?.toString().split("\n") ?? []);
}

/** No command starts to use a tree while `work` runs. */
export function whileNoneClaims<T>(home: Home, work: () => T): T {
  const file = draftPath(claimsDirectory(home), COLLECTOR);
  mkdirSync(claimsDirectory(home), { recursive: true });
  writeFileSync(file, "");
  try {
    return work();
  } finally {
    discard(file);
  }
}

function othersFiles(dir: string, label: string): string[] {
  return listIfExists(dir).flatMap(({ name }) => {
    const pid = name.startsWith(`.${label}.`) ? draftOwner(name) : undefined;
    return pid !== undefined && pid !== process.pid && isRunning(pid) ? join(dir, name) : [];
  });
}
