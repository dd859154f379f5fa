// A template's relative paths start at the project, which is not where an agent looks for them.

import { existsSync } from "node:fs";
import { isAbsolute, join, relative, resolve } from "node:path";
import { findCheckout } from "../../base/checkouts.ts";
import type { Env } from "../../base/env.ts";
import { expandHome, startsAtHome } from "../../base/paths.ts";
import type { SettingsLocation } from "../../model/agent/settings.ts";

/** The user's file gets an absolute path. A project's may be committed, so there it stays relative. */
export function movePath(path: string, base: string, { scope }: SettingsLocation, project: string): string {
  if (isAbsolute(path) || startsAtHome(path)) return path;
  const absolute = resolve(project, path.replaceAll("\\", "/"));
  if (scope === "user") return absolute;
  const moved = relative(base, absolute).replaceAll("\\", "/");
  return /^\.\.(\/|$)/.test(moved) ? moved : `./${moved}`;
}

export function resolvePath(base: string, path: string, { userDir }: Pick<SettingsLocation, "userDir">): string {
  return resolve(base, expandHome(path, userDir));
}

/** The same folder in the main checkout, if `dir` is in a linked worktree. The user's settings outlive a worktree. */
export function inMainCheckout(dir: string, env: Env): string {
  const checkout = findCheckout(dir, env);
  // A bare repository has worktrees, but no files of its own.
  const hasMain = checkout && existsSync(join(checkout.mainRoot, ".git"));
  return hasMain ? join(checkout.mainRoot, relative(checkout.root, dir)) : dir;
}
