// The fallback of `file-lock.ts`, in plain JavaScript. The lock is a folder with one file, named after the holder.
//
// A process takes it by renaming a folder of its own to that path, which fails while a file is in there. A dead
// holder's file is removed by its unique name, so a slow process can never remove the next holder's. Holders are told
// by pid, so they must see each other's processes. Libraries such as proper-lockfile go by a heartbeat instead, and
// would give the lock away during long synchronous work.
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { hasCode } from "./errors.ts";
import { draftPath, listIfExists, removeIfEmpty, removeTree } from "./files.ts";
import { isRunning, startTimeOf } from "./processes.ts";

/** How a rename onto a folder with files fails. */
const TAKEN = process.platform === "win32" ? ["EPERM", "EEXIST"] : ["ENOTEMPTY", "EEXIST"];

export interface Lock {
  tryAcquire(): boolean;
  /** Frees the lock if it is ours. */
  close(): void;
}

export function openFolderLock(folder: string): Lock {
  const holder = `${process.pid}-${startTimeOf(process.pid)}-${Math.random().toString(36).slice(2)}`;

  function tryAcquire(): boolean {
    for (const { name } of listIfExists(folder)) {
      if (isAlive(name)) return false;
      removeTree(join(folder, name));
    }
    // Windows does not rename onto an empty folder either.
    removeIfEmpty(folder);
    const draft = draftPath(dirname(folder), "lock");
    mkdirSync(draft);
    try {
      writeFileSync(join(draft, holder), "");
      renameSync(draft, folder);
      return true;
    } catch (error) {
      removeTree(draft);
      if (hasCode(error, ...TAKEN)) return false;
      throw error;
    }
  }

  return {
    tryAcquire,
    close() {
      removeTree(join(folder, holder));
      removeIfEmpty(folder);
    },
  };
}

function isAlive(holder: string): boolean {
  const [, pid, startTime] = /^(\d+)-(\d*)-/.exec(holder) ?? [];
  return pid !== undefined && isRunning(Number(pid), startTime);
}
