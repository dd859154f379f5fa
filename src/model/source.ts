import { sha256 } from "../base/hash.ts";

/** Where a package's bytes come from. */
export type Source = GithubSource | PathSource;

export interface GithubSource {
  type: "github";
  /** Lower case. */
  owner: string;
  /** Lower case. */
  repo: string;
  /** The package's folder in the repository, without outer slashes; empty for the root. */
  path: string;
}

export interface PathSource {
  type: "path";
  /** As the manifest gives it: absolute, or relative to the manifest. */
  dir: string;
}

/** What a repository offers now, with each name peeled to its commit. */
export interface Refs {
  head: string | undefined;
  branches: ReadonlyMap<string, string>;
  tags: ReadonlyMap<string, string>;
}

/** Names one package at one commit, as `cache_key` in pack.lock. */
export function cacheKey(source: Source, commit: string): string {
  return sha256(`${identityOf(source)}\0${commit.toLowerCase()}`);
}

function identityOf(source: Source): string {
  switch (source.type) {
    case "github":
      return `github:${source.owner}/${source.repo}\0${source.path}`;
    case "path":
      return `path:${source.dir}`;
  }
}
