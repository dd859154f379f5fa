import { AgentpackError } from "../../base/errors.ts";
import type { Context } from "../../model/context.ts";
import { limitsFrom } from "../../model/limits.ts";
import type { Pin, VerifiedTree } from "../../model/package/tree.ts";
import { cacheKey, commitKey, type RemoteSource } from "../../model/source.ts";
import { type Archive, openArchive } from "../sources/archive.ts";
import type { Repository } from "../sources/repository.ts";
import { tempDirectory, withWorkspace } from "../sources/workspace.ts";
import { publish } from "./cache.ts";
import { findPackageRoot } from "./commit.ts";
import { parseContentHash } from "./content-hash.ts";
import { finishDraft } from "./draft.ts";
import { buildPackages } from "./extract.ts";
import { overviewOfCommit } from "./overview.ts";

export type Fetcher = ReturnType<typeof createFetcher>;

/** All that needs a commit's bytes. However often they are needed, each commit is downloaded once. */
export function createFetcher(context: Context, repositoryOf: (source: RemoteSource) => Repository) {
  const limits = limitsFrom(context.env);
  const archives = new Map<string, Archive>();

  function readerOf(source: RemoteSource, commit: string) {
    const key = commitKey(source, commit);
    const archive = archives.get(key) ?? openArchive(repositoryOf(source), commit, limits, tempDirectory(context));
    archives.set(key, archive);
    return { archive, limits, reporter: context.reporter };
  }

  return {
    /** The pins share one repository and commit. None enters the cache unless all of them verify. */
    fetchTrees: (source: RemoteSource, commit: string, pins: Pin[]): Promise<Map<Pin, VerifiedTree>> =>
      withWorkspace(context, async (workspace) => {
        const orders = pins.map((pin) => ({
          pin,
          module: pin.module,
          source: pin.source,
          resolveLinks: pin.contentHash === undefined || parseContentHash(pin.contentHash).scheme === "resolved-v1",
        }));
        const built = await buildPackages(readerOf(source, commit), orders, workspace);
        const checked = built.map(({ order: { pin }, draft }) => {
          const candidate = finishDraft(draft, pin.contentHash);
          if (pin.contentHash && candidate.contentHash !== pin.contentHash) throw mismatch(pin, candidate.contentHash);
          return { pin, candidate };
        });
        return new Map(
          checked.map(({ pin, candidate }) => [pin, publish(context, candidate, cacheKey(pin.source, commit), pin)]),
        );
      }),

    /** An archive names its commit, and will most likely be needed next. */
    async expandCommit(source: RemoteSource, prefix: string): Promise<string | undefined> {
      const { archive } = readerOf(source, prefix);
      try {
        await archive.walk(() => () => []);
      } catch (error) {
        if (error instanceof AgentpackError && error.code === "COMMIT_NOT_FOUND") return undefined;
        throw error;
      }
      if (archive.commit) archives.set(commitKey(source, archive.commit), archive);
      return archive.commit;
    },

    overview: (source: RemoteSource, commit: string) => overviewOfCommit(readerOf(source, commit), source.path),

    packageRootAbove: (source: RemoteSource, commit: string, keepsFolder?: boolean) =>
      findPackageRoot(readerOf(source, commit), source.path, keepsFolder),
  };
}

function mismatch({ module, source, commit, contentHash = "" }: Pin, actual: string): AgentpackError {
  const mirror = source.type === "github" ? ", and AGENTPACK_GITHUB_URL if you use a mirror" : "";
  return new AgentpackError("INTEGRITY_MISMATCH", `the download of \`${module}\` does not match pack.lock`, {
    details: { module, expected: contentHash, actual, commit },
    hint: `The download was discarded. Check the history of pack.lock${mirror}`,
  });
}
