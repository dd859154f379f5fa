import { lstatSync } from "node:fs";
import { join, posix } from "node:path";
import { ifExists, listIfExists } from "../../../base/files.ts";
import { stampOf } from "../../../base/stamps.ts";
import { FILES, isMirrored, type Journal } from "./mirror.ts";

export interface Change {
  path: string;
  type: "written" | "linked" | "removed";
}

/**
 * What the agent did to a mirror that did not go through a link. While it runs, only whole files beside the links
 * count: a folder may be half filled, and a missing file may be in the middle of being replaced.
 */
export function findChanges(mirror: string, { home, files }: Journal, hasEnded: boolean): Change[] {
  const root = join(mirror, FILES);
  const changes: Change[] = [];

  function visit(folder: string): void {
    for (const entry of listIfExists(join(root, folder))) {
      const path = posix.join(folder, entry.name);
      if (!isMirrored(home, path)) continue;
      if (entry.isFile()) {
        const known = Object.hasOwn(files, path) ? files[path]?.own : undefined;
        if (stampOf(join(root, path))[1] !== known) changes.push({ path, type: "written" });
      } else if (entry.isDirectory()) {
        if (hasEnded || home.folders?.includes(path)) visit(path);
      } else if (hasEnded && entry.isSymbolicLink() && !exists(join(home.real, path)) && !Object.hasOwn(files, path)) {
        changes.push({ path, type: "linked" });
      }
    }
  }
  visit("");

  const removed = hasEnded ? Object.keys(files).filter((path) => !exists(join(root, path))) : [];
  return [...changes, ...removed.map((path): Change => ({ path, type: "removed" }))];
}

function exists(path: string): boolean {
  return ifExists(() => lstatSync(path)) !== undefined;
}
