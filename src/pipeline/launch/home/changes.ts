import { lstatSync } from "node:fs";
import { join, posix } from "node:path";
import { ifExists } from "../../../base/files.ts";
import { stampOf } from "../../../base/stamps.ts";
import { walkTree } from "../../../base/walk.ts";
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

  walkTree(root, ({ path, file, dirent }) => {
    if (!isMirrored(home, path)) return false;
    if (dirent.isFile()) {
      const known = Object.hasOwn(files, path) ? files[path]?.own : undefined;
      if (stampOf(file)[1] !== known) changes.push({ path, type: "written" });
    } else if (hasEnded && dirent.isSymbolicLink() && !exists(join(home.real, path)) && !Object.hasOwn(files, path)) {
      changes.push({ path, type: "linked" });
    }
    return dirent.isDirectory() && (hasEnded || (home.folders ?? []).includes(path));
  });

  const isRemoved = (path: string) => !exists(join(root, path)) && !wentWithLink(root, home.real, path);
  const removed = hasEnded ? Object.keys(files).filter(isRemoved) : [];
  return [...changes, ...removed.map((path): Change => ({ path, type: "removed" }))];
}

/** To remove a folder that the user has as a link would have removed only the link, not the files behind it. */
function wentWithLink(root: string, real: string, path: string): boolean {
  const folder = posix.dirname(path);
  if (folder === "." || exists(join(root, folder))) return false;
  return ifExists(() => lstatSync(join(real, folder)).isSymbolicLink()) || wentWithLink(root, real, folder);
}

function exists(path: string): boolean {
  return ifExists(() => lstatSync(path)) !== undefined;
}
