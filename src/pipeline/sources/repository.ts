import type { Gate } from "../../base/parallel.ts";
import type { Refs } from "../../model/source.ts";

/** A Git repository, however it is reached. The store asks nothing else of a host. */
export interface Repository {
  /** For messages. */
  name: string;
  /** Tells this repository on this host from any other. It is never shown. */
  address: string;
  listRefs(): Promise<Refs>;
  /**
   * Streams what `git archive --format=tar.gz --prefix=<any>/` gives for a full or abbreviated commit. If the stream
   * breaks off, `consume` may be called again. Throws `COMMIT_NOT_FOUND`.
   */
  fetchArchive<T>(commit: string, consume: (gzip: AsyncIterable<Buffer>) => Promise<T>): Promise<T>;
}

export function behindGate(repository: Repository, gate: Gate): Repository {
  return {
    ...repository,
    listRefs: () => gate(() => repository.listRefs()),
    fetchArchive: (commit, consume) => gate(() => repository.fetchArchive(commit, consume)),
  };
}

/** Sorts full ref names, each with its commit, into branches and tags. */
export function refsFrom(commits: (readonly [ref: string, commit: string])[]): Refs {
  const below = (prefix: string) =>
    new Map(commits.filter(([ref]) => ref.startsWith(prefix)).map(([ref, id]) => [ref.slice(prefix.length), id]));
  return { head: below("").get("HEAD"), branches: below("refs/heads/"), tags: below("refs/tags/") };
}
