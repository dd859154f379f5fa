// A lock holds a folder's execute bits only inside its hash. Where this machine may read other bits than the one that
// locked the folder, these are the readings worth trying. The hash decides.
import { closeSync, openSync, readSync, statSync } from "node:fs";
import { join } from "node:path";
import type { DirectoryContent } from "./directory.ts";

/** As earlier releases read them, and as they are read without Git. */
export function withDiskBits(dir: string, content: DirectoryContent): DirectoryContent {
  return withBits(dir, content, (file) => (statSync(file).mode & 0o100) !== 0);
}

/** For a disk without execute bits. */
export function withScriptsExecutable(dir: string, content: DirectoryContent): DirectoryContent {
  return withBits(dir, content, (file) => {
    const start = Buffer.alloc(2);
    const descriptor = openSync(file, "r");
    try {
      readSync(descriptor, start);
    } finally {
      closeSync(descriptor);
    }
    return start.toString() === "#!";
  });
}

function withBits(dir: string, content: DirectoryContent, isExecutable: (file: string) => boolean): DirectoryContent {
  const files = content.files.map((file) => ({
    ...file,
    source: { ...file.source, executable: isExecutable(join(dir, file.source.path)) },
  }));
  return { ...content, files };
}
