import { sha256 } from "../base/hash.ts";

/** Where a package's bytes come from. */
export type Source = RemoteSource | PathSource;
export type RemoteSource = GithubSource | GitSource;

interface SourceBase {
  /** The catalog entry, where several share one folder. */
  plugin?: string;
}

export interface GithubSource extends SourceBase {
  type: "github";
  /** Lower case. */
  owner: string;
  /** Lower case. */
  repo: string;
  /** The package's folder in the repository, without outer slashes; empty for the root. */
  path: string;
}

/** A repository on any host, reached through the user's `git`. */
export interface GitSource extends SourceBase {
  type: "git";
  /** As written. It may hold a login: show and store it only through `withoutCredentials`. */
  url: string;
  /** The package's folder in the repository, without outer slashes; empty for the root. */
  path: string;
}

export interface PathSource extends SourceBase {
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
  const entry = source.plugin ? `#${source.plugin}` : "";
  return sha256(`${identityOf(source)}${entry}\0${commit.toLowerCase()}`);
}

/** Names a whole repository at one commit: what one download gives. */
export function commitKey(source: RemoteSource, commit: string): string {
  return cacheKey({ ...source, path: "", plugin: undefined }, commit);
}

function identityOf(source: Source): string {
  switch (source.type) {
    case "github":
      return `github:${source.owner}/${source.repo}\0${source.path}`;
    case "git":
      return `git:${withoutCredentials(source.url)}\0${source.path}`;
    case "path":
      return `path:${source.dir}`;
  }
}

/** Over HTTP a user name may be a token. Over SSH it is part of the address, and only a password goes. */
export function withoutCredentials(url: string): string {
  // What follows a colon and is no port is a password, which may have a slash in it.
  return url
    .replace(/^(https?:\/\/)(?:[^/]*|[^/:[]*:(?!\d*\/)[^@]*)@/i, "$1")
    .replace(/^(ssh:\/\/[^/:@]*):[^/]*@/i, "$1@");
}

/** `github.com/<owner>/<repo>` or the URL, for messages. */
export function repositoryName(source: RemoteSource): string {
  return source.type === "github" ? `github.com/${source.owner}/${source.repo}` : withoutCredentials(source.url);
}
