import { join, resolve } from "node:path";
import type { Env } from "../base/env.ts";

/** The folders of `AGENTPACK_HOME`. Ours carry a version, so another layout can live beside them. */
export interface Home {
  root: string;
  /** Anything that can be fetched again. */
  cache: string;
  /** What belongs to this user: projects, approvals, backups. */
  state: string;
}

export function locateHome(env: Env, cwd: string): Home {
  const root = resolve(cwd, env.AGENTPACK_HOME || join(dataDirectory(env), "agentpack"));
  return { root, cache: join(root, "cache", "v1"), state: join(root, "v1") };
}

export function userDirectory(env: Env): string {
  const named = process.platform === "win32" ? env.USERPROFILE : env.HOME;
  // Loaded late: the module costs a warm launch time, and the variable is nearly always set.
  return named || process.getBuiltinModule("node:os").homedir();
}

function dataDirectory(env: Env): string {
  if (process.platform === "win32" && env.LOCALAPPDATA) return env.LOCALAPPDATA;
  return env.XDG_DATA_HOME || join(userDirectory(env), ".local", "share");
}
