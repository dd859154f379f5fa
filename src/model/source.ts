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
