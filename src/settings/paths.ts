// A template's relative paths start at the project, which is not where an agent looks for them.
import { readFileSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { hasCode } from "../base/errors.ts";
import { ifExists } from "../base/files.ts";
import type { Site } from "../model/settings.ts";

const HOME_MARK = /^~(?=$|[\\/])/;

/** The user's file gets an absolute path. A project's may be committed, so there it stays relative. */
export function movePath(path: string, base: string, { scope }: Site, project: string): string {
  if (isAbsolute(path) || HOME_MARK.test(path)) return path;
  const absolute = resolve(project, path.replaceAll("\\", "/"));
  if (scope === "user") return absolute;
  const moved = relative(base, absolute).replaceAll("\\", "/");
  return /^\.\.(\/|$)/.test(moved) ? moved : `./${moved}`;
}

export function resolvePath(base: string, path: string, { userDir }: Pick<Site, "userDir">): string {
  return resolve(
    base,
    path.replace(HOME_MARK, () => userDir),
  );
}

/** The same folder in the main checkout, if `dir` is in a linked worktree. The user's settings outlive a worktree. */
export function inMainCheckout(dir: string): string {
  for (let top = dir; ; top = dirname(top)) {
    const mark = readGitFile(join(top, ".git"));
    if (mark === undefined && dirname(top) !== top) continue;
    const gitDir = /^gitdir: (.+)/.exec(mark ?? "")?.[1];
    const common = gitDir && readGitFile(resolve(top, gitDir, "commondir"));
    const shared = gitDir && common ? resolve(top, gitDir, common) : "";
    // A submodule has no `commondir`, and a bare repository no checkout.
    return basename(shared) === ".git" ? join(dirname(shared), relative(top, dir)) : dir;
  }
}

/** A folder reads as empty. */
function readGitFile(path: string): string | undefined {
  try {
    return ifExists(() => readFileSync(path, "utf8").trim());
  } catch (error) {
    if (hasCode(error, "EISDIR")) return "";
    throw error;
  }
}
