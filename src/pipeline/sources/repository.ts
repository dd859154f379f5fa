import type { Gate } from "../../base/parallel.ts";
import type { Refs } from "../../model/source.ts";

/** A Git repository, however it is reached. The store asks nothing else of a host. */
export interface Repository {
  /** For messages. */
  name: string;
  /** Tells this repository on this host from any other. It is never shown. */
  address: string;
  listRefs(): Promise<Refs>;
  /** Runs a Git command that talks to the host, with the logins that it takes. Gives the command's output. */
  callGit(call: RemoteCall): Promise<string>;
  /** Of a host that serves commits without Git. */
  archives?: Archives;
}

export interface RemoteCall {
  gitDir: string;
  args(url: string): string[];
  input?: string;
  /** Shown while it runs. */
  label: string;
}

export interface Archives {
  /**
   * Streams what `git archive --format=tar.gz --prefix=<any>/` gives for a full or abbreviated commit. If the stream
   * breaks off, `consume` may be called again. Throws an `HttpError` where Git may do better.
   */
  fetch<T>(commit: string, consume: (gzip: AsyncIterable<Buffer>) => Promise<T>): Promise<T>;
  /** The id of the commit's tree, if the host tells. One that allows no filters needs `guess` to keep its answer short. */
  treeOf(commit: string, guess?: string): Promise<string | undefined>;
  /** Whether Git can fetch a part of a commit. */
  allowsFilters(): Promise<boolean>;
}

export function behindGate(repository: Repository, gate: Gate): Repository {
  const { archives } = repository;
  return {
    ...repository,
    listRefs: () => gate(() => repository.listRefs()),
    callGit: (call) => gate(() => repository.callGit(call)),
    archives: archives && {
      fetch: (commit, consume) => gate(() => archives.fetch(commit, consume)),
      treeOf: (commit, guess) => gate(() => archives.treeOf(commit, guess)),
      allowsFilters: () => gate(() => archives.allowsFilters()),
    },
  };
}

/** Sorts full ref names, each with its commit, into branches and tags. */
export function refsFrom(commits: (readonly [ref: string, commit: string])[]): Refs {
  const below = (prefix: string) =>
    new Map(commits.filter(([ref]) => ref.startsWith(prefix)).map(([ref, id]) => [ref.slice(prefix.length), id]));
  return { head: below("").get("HEAD"), branches: below("refs/heads/"), tags: below("refs/tags/") };
}
