import { closeSync, mkdirSync, openSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const RETRY_MS = 20;

/**
 * Runs `work` while no other process holds `path`. The operating system frees the lock when its holder dies, so
 * there is never a stale one. The file itself stays: removing it would let two processes lock different files.
 */
export async function withFileLock<T>(path: string, work: () => Promise<T> | T, onWait?: () => void): Promise<T> {
  const { tryLock } = await import("fs-native-extensions");
  mkdirSync(dirname(path), { recursive: true });
  const descriptor = openSync(path, "a+");
  try {
    if (!tryLock(descriptor)) {
      onWait?.();
      do await sleep(RETRY_MS);
      while (!tryLock(descriptor));
    }
    return await work();
  } finally {
    closeSync(descriptor);
  }
}
