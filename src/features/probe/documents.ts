import { accessSync, constants, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { hasCode } from "../../base/errors.ts";
import { compareUtf8 } from "../../base/text.ts";
import { type Visitor, walkTree } from "../../base/walk.ts";

const DOCUMENT = /\.(md|ya?ml)$/i;
const NEVER = [".git", "node_modules"];

/** The files below these folders of `root` that describe a skill, command or subagent. Links are followed, as agents do. */
export function documentsIn(root: string, folders: string[]): string[] {
  return folders.flatMap((folder) => {
    const documents: string[] = [];
    function visit(path: string, ancestors: string[]): Visitor | false {
      try {
        const real = realpathSync.native(join(root, path));
        const stats = statSync(real);
        if (stats.isFile() && DOCUMENT.test(path)) documents.push(path);
        if (!stats.isDirectory() || ancestors.includes(real)) return false;
        accessSync(real, constants.R_OK);
        return ({ dirent: { name } }) => !NEVER.includes(name) && visit(`${path}/${name}`, [...ancestors, real]);
      } catch (error) {
        // What we cannot read, the agent cannot either.
        if (hasCode(error, "ENOENT", "ENOTDIR", "EACCES", "ELOOP")) return false;
        throw error;
      }
    }
    const visitChildren = visit(folder, []);
    if (visitChildren) walkTree(join(root, folder), visitChildren);
    // Folder by folder: `a/b` comes before `a.md`.
    return documents.sort((a, b) => compareUtf8(a.replaceAll("/", "\0"), b.replaceAll("/", "\0")));
  });
}
