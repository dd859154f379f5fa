// Reading and writing the two files of a project. Nothing else touches them.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { AgentpackError, hasCode, messageOf } from "../base/errors.ts";
import { readIfExists, writeFileAtomic } from "../base/files.ts";
import { sha256 } from "../base/hash.ts";
import { type Stamp, stampOf } from "../base/stamps.ts";
import type { Context } from "../model/context.ts";
import { emptyLock, type Lock } from "../model/lockfile.ts";
import { LOCK_UNREADABLE, parseLock } from "../model/lockfile-read.ts";
import { LOCK_FILE, MANIFEST_FILE, type Project } from "../model/project.ts";

export interface ProjectFile {
  path: string;
  /** As read; absent if there was no file. */
  bytes: Buffer | undefined;
  stamp: Stamp;
}

export function readProjectFiles({ root }: Project): Record<"manifest" | "lock", ProjectFile> {
  const read = (path: string) => ({ path, stamp: stampOf(path), bytes: readIfExists(path) });
  return { manifest: read(join(root, MANIFEST_FILE)), lock: read(join(root, LOCK_FILE)) };
}

export function readLock({ bytes }: ProjectFile): Lock {
  return bytes ? parseLock(bytes) : emptyLock();
}

/** An unreadable lock reads as empty, once a copy of it is safe in the home. */
export function readLockOrBackUp({ home, reporter }: Context, file: ProjectFile): Lock {
  try {
    return readLock(file);
  } catch (error) {
    if (!file.bytes || !hasCode(error, LOCK_UNREADABLE)) throw error;
    const backup = join(home.state, "backups", `${sha256(file.bytes).slice(0, 16)}-${LOCK_FILE}`);
    writeFileAtomic(backup, file.bytes, { flush: true });
    reporter.warn(`${messageOf(error)}; resolving every package anew. A copy of the old file is at ${backup}`);
    return emptyLock();
  }
}

/** Replaces all of the files or none, and renews their stamps. */
export function replaceFiles(replacements: [file: ProjectFile, content: Buffer][]): void {
  for (const [file] of replacements) refuseIfEdited(file);
  const written: ProjectFile[] = [];
  try {
    for (const [file, content] of replacements) {
      writeFileAtomic(file.path, content, { flush: true });
      written.push(file);
      file.stamp = stampOf(file.path);
    }
  } catch (error) {
    for (const { path, bytes } of written) {
      if (bytes) writeFileAtomic(path, bytes, { flush: true });
      else rmSync(path);
    }
    throw error;
  }
}

/** Editors and Git do not take our lock, and a download leaves them plenty of time. */
function refuseIfEdited({ path, bytes }: ProjectFile): void {
  const now = readIfExists(path);
  if (now && bytes ? now.equals(bytes) : now === bytes) return;
  throw new AgentpackError("PROJECT_CHANGED", `${path} was changed while this command ran`, {
    hint: "Run the command again",
  });
}
