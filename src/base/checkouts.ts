import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Env } from "./env.ts";
import { runProgramSync } from "./run-program.ts";

export interface Checkout {
  root: string;
  /** Its own Git folder, which a linked worktree does not share. */
  gitDir: string;
  /** The root of the main checkout: `root` again, unless this is a linked worktree. */
  mainRoot: string;
}

/** `undefined` outside a Git checkout, and where there is no Git. */
export function findCheckout(dir: string, userEnv: Env): Checkout | undefined {
  // Git sets these for its hooks, and they would name that hook's repository whatever `dir` is.
  const env = { ...userEnv, GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_COMMON_DIR: undefined };
  function git(...args: string[]): string | undefined {
    const { status, stdout } = runProgramSync("git", ["-C", dir, ...args], { env });
    return status === 0 ? stdout.replace(/\r?\n$/, "") : undefined;
  }
  const [top, gitDir] = [git("rev-parse", "--show-toplevel"), git("rev-parse", "--absolute-git-dir")];
  if (!top || !gitDir) return undefined;
  const root = realpathSync.native(top);
  const isLinked = git("rev-parse", "--path-format=absolute", "--git-common-dir") !== gitDir;
  const main = isLinked ? /^worktree (.*)/.exec(git("worktree", "list", "--porcelain") ?? "")?.[1] : undefined;
  return { root, gitDir, mainRoot: main ? realpathSync.native(main) : root };
}

/** Whether Git tracks one of these names in `dir`. In a checkout for which Git cannot say, it may. */
export function mayBeTracked(dir: string, names: string[], userEnv: Env): boolean {
  // Git's variables would name another repository or index, or change what the patterns mean.
  const isInTheWay = /^GIT_(?:DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|\w+_PATHSPECS)$/;
  const env = Object.fromEntries(Object.entries(userEnv).filter(([name]) => !isInTheWay.test(name)));
  const patterns = names.map((name) => `:(icase,literal)${name}`);
  const { status, stdout } = runProgramSync("git", ["-C", dir, "ls-files", "--", ...patterns], { env });
  return status === 0 ? stdout !== "" : isInCheckout(dir);
}

export function isInCheckout(dir: string): boolean {
  return existsSync(join(dir, ".git")) || (dirname(dir) !== dir && isInCheckout(dirname(dir)));
}
