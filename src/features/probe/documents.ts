import { readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { hasCode } from "../../base/errors.ts";
import { compareUtf8 } from "../../base/text.ts";

const DOCUMENT = /\.(md|ya?ml)$/i;
const NEVER = [".git", "node_modules"];

/** The files below these folders of `root` that describe a skill, command or subagent. Links are followed, as agents do. */
export function documentsIn(root: string, folders: string[]): string[] {
  function visit(path: string, ancestors: string[]): string[] {
    try {
      const real = realpathSync.native(join(root, path));
      const stats = statSync(real);
      if (!stats.isDirectory()) return stats.isFile() && DOCUMENT.test(path) ? [path] : [];
      if (ancestors.includes(real)) return [];
      const names = readdirSync(real).filter((name) => !NEVER.includes(name));
      return names.sort(compareUtf8).flatMap((name) => visit(`${path}/${name}`, [...ancestors, real]));
    } catch (error) {
      // What we cannot read, the agent cannot either.
      if (hasCode(error, "ENOENT", "ENOTDIR", "EACCES", "ELOOP")) return [];
      throw error;
    }
  }
  return folders.flatMap((folder) => visit(folder, []));
}
