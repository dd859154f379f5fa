import {
  chmodSync,
  closeSync,
  type Dirent,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { hasCode } from "./errors.ts";

const WINDOWS = process.platform === "win32";
/** Windows refuses to move or remove a file while a virus scanner, an indexer or an editor has it open. */
const BUSY_WAITS_MS = WINDOWS ? [10, 20, 40, 80, 150, 300, 600, 800, 1000] : [];

/** Runs a file operation, and gives `undefined` where the path does not exist. */
export function ifExists<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR")) return undefined;
    throw error;
  }
}

export function readIfExists(path: string): Buffer | undefined {
  return ifExists(() => readFileSync(path));
}

export function listIfExists(dir: string): Dirent[] {
  return ifExists(() => readdirSync(dir, { withFileTypes: true })) ?? [];
}

export function removeTree(path: string): void {
  // In Node 24.9, `rmSync` leaves a link that dangles.
  if (ifExists(() => lstatSync(path, { throwIfNoEntry: false }))?.isSymbolicLink()) ifExists(() => unlinkSync(path));
  else rmSync(path, { recursive: true, force: true, maxRetries: WINDOWS ? 4 : 0 });
}

/** Renames, and outwaits a program that briefly holds either path. */
export function renamePath(from: string, to: string): void {
  for (let attempt = 0; ; attempt++) {
    try {
      renameSync(from, to);
      return;
    } catch (error) {
      const wait = BUSY_WAITS_MS[attempt];
      // A folder in the way gives EPERM too, and that does not pass.
      if (!wait || !hasCode(error, "EBUSY", "EPERM", "EACCES") || ifExists(() => statSync(to).isDirectory()))
        throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, wait);
    }
  }
}

/** Says whether the folder went. A link stays. */
export function removeIfEmpty(folder: string): boolean {
  try {
    rmdirSync(folder);
    return true;
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR", "ENOTEMPTY", "EEXIST")) return false;
    throw error;
  }
}

/** A fresh name in `dir` for work in progress. It holds our pid, so that a dead process's drafts can be swept. */
export function draftPath(dir: string, label = "draft"): string {
  return join(dir, `.${label}.${process.pid}-${Math.random().toString(36).slice(2, 8)}.tmp`);
}

/** The pid that made a `draftPath`, or `undefined` for any other name. */
export function draftOwner(name: string): number | undefined {
  const pid = /^\..*\.(\d+)-[a-z0-9]*\.tmp$/.exec(name)?.[1];
  return pid === undefined ? undefined : Number(pid);
}

export interface WriteOptions {
  /** Defaults to the mode of the file being replaced. */
  mode?: number;
  /** Survive a power cut too. Slow: for files that cannot be made again. */
  flush?: boolean;
  /** A link at the path gives way to the file, and its target stays as it is. */
  replacesLink?: boolean;
}

/** Readers see the old bytes or the new ones. A link is kept, and its target replaced. */
export function writeFileAtomic(path: string, content: string | Uint8Array, options: WriteOptions = {}): void {
  prepareFile(path, content, options).commit();
}

export interface PreparedFile {
  commit(): void;
  /** Does nothing after `commit`. */
  discard(): void;
}

/** The part of an atomic write that needs space. With several files prepared, a full disk cannot come between them. */
export function prepareFile(path: string, content: string | Uint8Array, options: WriteOptions = {}): PreparedFile {
  const target = options.replacesLink ? path : (ifExists(() => realpathSync.native(path)) ?? path);
  const mode = options.mode ?? ifExists(() => statSync(target).mode & 0o777);
  mkdirSync(dirname(target), { recursive: true });
  const draft = draftPath(dirname(target), basename(target));
  const discard = () => rmSync(draft, { force: true });
  const orDiscard = (step: () => void) => {
    try {
      step();
    } catch (error) {
      discard();
      throw error;
    }
  };
  orDiscard(() => {
    const descriptor = openSync(draft, "wx", mode);
    try {
      writeFileSync(descriptor, content);
      if (options.flush) fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    if (mode !== undefined) chmodSync(draft, mode);
  });
  return { commit: () => orDiscard(() => renamePath(draft, target)), discard };
}

/** Readers see all of `target` or none of it. Its name stands for its content, so losing a race is success. */
export function publishDirectory(draft: string, target: string): void {
  mkdirSync(dirname(target), { recursive: true });
  try {
    renamePath(draft, target);
  } catch (error) {
    removeTree(draft);
    const lostRace = hasCode(error, "ENOTEMPTY", "EEXIST", "EPERM") && ifExists(() => statSync(target).isDirectory());
    if (!lostRace) throw error;
  }
}

/** Takes a published folder away in one step, so that a crash never leaves half of it under its name. */
export function unpublishDirectory(target: string): void {
  const doomed = draftPath(dirname(target), "removed");
  ifExists(() => renamePath(target, doomed));
  removeTree(doomed);
}
