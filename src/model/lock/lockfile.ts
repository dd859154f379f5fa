import { githubSource } from "../module-id.ts";
import type { VerifiedTree } from "../package/tree.ts";
import type { GithubSource } from "../source.ts";
import type { LockedServer } from "./schema.ts";

export interface Lock {
  name: string;
  version: string;
  /** Cache keys, whole or their first 16 digits, of packages that are not staged. */
  disabledPlugins: string[];
  packages: LockedPackage[];
  servers: LockedServer[];
}

export interface LockedPackage {
  module: string;
  /** Whether the project's own manifest names it. */
  direct: boolean;
  kind: "plugin" | "skill";
  /** For GitHub, it holds the ref that was asked for. */
  url: string;
  owner: string;
  repo: string;
  path: string;
  commit: string;
  cacheKey: string;
  contentHash?: string;
  name?: string;
  ref?: string;
  plugin?: string;
}

/** A locked package with its files at hand. */
export interface ResolvedPackage {
  module: string;
  locked: LockedPackage;
  tree: VerifiedTree;
  /** From the project's own line for it. */
  include?: string[];
}

export function emptyLock(name = "", version = ""): Lock {
  return { name, version, disabledPlugins: [], packages: [], servers: [] };
}

type Place = Pick<LockedPackage, "url" | "owner" | "repo" | "path">;

export function originOf({ url, owner }: Place): "github" | "path" | "mirror" | "git" {
  if (url.startsWith("agentpack-local:")) return "mirror";
  if (owner === "path" && url.startsWith("file:")) return "path";
  return owner && /^https?:\/\/(www\.)?github\.com\//i.test(url) ? "github" : "git";
}

export function lockedGithubSource(locked: Place): GithubSource | undefined {
  return originOf(locked) === "github"
    ? githubSource([locked.owner, locked.repo, ...locked.path.split("/")])
    : undefined;
}

export function githubUrl({ owner, repo, path }: GithubSource, ref: string): string {
  return `https://github.com/${owner}/${repo}/tree/${ref}${path && `/${path}`}`;
}

/** The ref that was asked for: `HEAD`, a name or a commit. A folder has none. */
export function lockedRef(locked: LockedPackage): string | undefined {
  if (originOf(locked) !== "github") return locked.ref;
  const rest = /^\w+:\/\/(?:[^/]+\/){3}(?:tree|blob)\/(.+?)\/*$/.exec(locked.url)?.[1];
  if (rest === undefined) return "HEAD";
  if (!locked.path) return rest;
  // Both the ref and the path may hold slashes, so the known path tells where the ref ends.
  const end = `${rest}/`.lastIndexOf(`/${locked.path}/`);
  return end > 0 ? rest.slice(0, end) : rest.split("/")[0];
}

export function isDisabled({ disabledPlugins }: Lock, { cacheKey }: LockedPackage): boolean {
  return disabledPlugins.includes(cacheKey) || disabledPlugins.includes(cacheKey.slice(0, 16));
}
