// Chooses between a host's archive and Git. An archive is one request and needs no Git, but it is always the whole
// commit, and may lack what a clone has.
import { hasCode } from "../../base/errors.ts";
import { HttpError } from "../../base/http.ts";
import type { Context } from "../../model/context.ts";
import { limitsFrom } from "../../model/limits.ts";
import { type Archive, openArchive } from "./archive.ts";
import { type Clone, type Forecast, openClone } from "./clone.ts";
import { GitError, hasGit } from "./git-process.ts";
import { hasLfs } from "./lfs.ts";
import type { Archives, Repository } from "./repository.ts";
import { tempDirectory } from "./workspace.ts";

export interface Need<T> {
  forecast: Forecast;
  /** Whether it is for less than the repository's root. */
  isPartial: boolean;
  /** Whether an archive will do that differs from its commit. */
  takesAnyArchive?: boolean;
  /** With `gitFailure`, the archive may differ from a clone, but there is nothing better. */
  fromArchive(archive: Archive, gitFailure?: GitError): Promise<T>;
  fromClone(clone: Clone): Promise<T>;
}

export type CommitSource = ReturnType<typeof openCommit>;

/** However often it is used, it downloads nothing twice. `commit` may be abbreviated. */
export function openCommit(context: Context, repository: Repository, commit: string) {
  const { archives, name } = repository;
  const label = `${name} at ${commit.slice(0, 7)}`;
  const archive = archives && openArchive(archives, { commit, label }, limitsFrom(context.env), tempDirectory(context));
  let cloning: Promise<Clone> | undefined;
  let checking: Promise<boolean> | undefined;

  function clone(forecast: Forecast): Promise<Clone> {
    cloning ??= openClone(context, repository, archive?.commit ?? commit, forecast);
    return cloning;
  }

  /** Gives Git's failure instead of throwing it, if the archive may do better. Git can fail after its fetch too. */
  async function tryClone<T>(need: Need<T>): Promise<{ result: T } | GitError> {
    try {
      return { result: await need.fromClone(await clone(need.forecast)) };
    } catch (error) {
      if (!(error instanceof GitError) || hasCode(error, "DISK_FULL")) throw error;
      context.reporter.debug(`${error.message}: ${error.details.git ?? error.hint}`);
      return error;
    }
  }

  async function use<T>(need: Need<T>): Promise<T> {
    if (!archives || !archive) return need.fromClone(await clone(need.forecast));
    const savesBytes = async () => need.isPartial && !archive.isStarted && hasGit(context) && archives.allowsFilters();
    const first = cloning || (await savesBytes()) ? await tryClone(need) : undefined;
    if (first && !(first instanceof GitError)) return first.result;

    try {
      if (!need.takesAnyArchive) checking ??= equalsClone(context, archives, archive, commit);
      if (need.takesAnyArchive || (await checking)) return await need.fromArchive(archive);
    } catch (failure) {
      if (!(failure instanceof HttpError)) throw failure;
      const other = first ?? (await tryClone(need));
      if (!(other instanceof GitError)) return other.result;
      // Git knows that only if it could read the repository.
      throw hasCode(other, "COMMIT_NOT_FOUND") ? other : failure;
    }
    const exact = first ?? (await tryClone(need));
    return exact instanceof GitError ? need.fromArchive(archive, exact) : exact.result;
  }

  return { use, clone, archive };
}

/** Downloads the archive, and asks for the commit's tree: meanwhile, where the host allows filters. */
async function equalsClone(context: Context, archives: Archives, archive: Archive, commit: string): Promise<boolean> {
  const described = archive.describe();
  async function askHost(): Promise<string | undefined> {
    const guess = (await archives.allowsFilters()) ? undefined : (await described).treeId;
    return archives.treeOf(archive.commit ?? commit, guess);
  }
  const [{ treeId, attributes, hasSubmodules }, expected] = await Promise.all([described, askHost()]);
  const showsSigns = hasSubmodules || attributes.has("export-ignore") || attributes.has("export-subst");
  // Of a mirror that serves nothing but archives, only the archive's own files can tell.
  const isSame = expected ? expected === treeId : !showsSigns && !(await archives.allowsFilters());
  return isSame && !(attributes.has("filter=lfs") && (await hasLfs(context)));
}
