import { lstatSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { listFiles } from "./files.ts";

/** A folder as a `Tree`, just as it is: the store's building steps are not applied. */
export function treeOf(dir) {
  const entries = listFiles(dir).map((path) => {
    const stats = lstatSync(join(dir, path));
    return stats.isSymbolicLink()
      ? { type: "link", path, target: readlinkSync(join(dir, path)) }
      : { type: "file", path, size: stats.size, executable: (stats.mode & 0o100) !== 0 };
  });
  return { dir, entries };
}
