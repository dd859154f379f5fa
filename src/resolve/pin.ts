// A pin says which bytes a module stands for. It is all that differs between kinds of source.
import { fileURLToPath } from "node:url";
import { isDeepStrictEqual } from "node:util";
import { AgentpackError } from "../base/errors.ts";
import { githubUrl, type LockedPackage, lockedGithubSource, lockedRef, originOf } from "../model/lockfile.ts";
import type { Dependency } from "../model/manifest-dependency.ts";
import { cacheKey, type GithubSource, type PathSource } from "../model/source.ts";
import type { Store } from "../store/store.ts";
import { findRevision, fits, type Revision } from "./refs.ts";

export type Pin = RemotePin | FolderPin;

interface PinBase {
  module: string;
  direct: boolean;
  /** The lock's entry for the module. It stays as it is if the commit turns out the same. */
  kept?: LockedPackage;
}

export interface RemotePin extends PinBase, Revision {
  source: GithubSource;
}

/** A folder's commit is known only once its files were read. */
export interface FolderPin extends PinBase {
  source: PathSource;
}

export const isRemote = (pin: Pin): pin is RemotePin => pin.source.type !== "path";

/** Keeps the locked commit while it fits, which needs no network. `move` asks the repository regardless. */
export async function pinDependency(
  store: Store,
  dependency: Dependency,
  locked: LockedPackage | undefined,
  move: boolean,
): Promise<Pin> {
  const { module, source, plugin, constraint } = dependency;
  if (source.type === "git") throw unsupported(module, "comes from a Git host other than GitHub");
  if (plugin) throw unsupported(module, "is an entry of a catalog");
  const kept = locked && isSatisfiedBy(dependency, locked) ? locked : undefined;
  if (source.type === "path") return { module, direct: true, source, kept };

  const revision = kept && !move ? revisionOf(kept) : await findRevision(store, source, constraint, { fresh: move });
  return {
    module,
    direct: true,
    source,
    ...revision,
    kept: kept && revisionOf(kept).ref === revision.ref ? kept : undefined,
  };
}

/** Whether the entry still answers the manifest, a folder's files aside. */
export function isSatisfiedBy({ module, source, constraint }: Dependency, locked: LockedPackage): boolean {
  if (locked.module !== module || originOf(locked) !== source.type) return false;
  // An absolute URL says where the folder was on its writer's machine, so only the files can be compared.
  if (source.type === "path") return locked.url === `file:${source.dir}` || locked.url.startsWith("file:///");
  const isSameSource =
    source.type === "git" ? locked.url === source.url : isDeepStrictEqual(lockedGithubSource(locked), source);
  return isSameSource && fits(revisionOf(locked), constraint);
}

function revisionOf(locked: LockedPackage): Revision {
  return { ref: lockedRef(locked) ?? "HEAD", commit: locked.commit };
}

/** For an entry that no manifest speaks for. */
export function pinAsLocked(locked: LockedPackage): Pin {
  const { module, direct, url } = locked;
  if (locked.plugin) throw unsupported(module, "is an entry of a catalog");
  if (originOf(locked) === "path") {
    const dir = url.startsWith("file:///") ? fileURLToPath(url) : url.slice("file:".length);
    return { module, direct, source: { type: "path", dir }, kept: locked };
  }
  const source = lockedGithubSource(locked);
  if (!source) throw unsupported(module, `comes from ${url}`);
  return { module, direct, source, ...revisionOf(locked), kept: locked };
}

/** The lock entry, less its content hash. */
export function entryOf(pin: Pin, { commit, kind }: Pick<LockedPackage, "commit" | "kind">): LockedPackage {
  const { module, direct, kept } = pin;
  if (kept?.commit === commit) return { ...kept, direct };
  const place = isRemote(pin)
    ? { url: githubUrl(pin.source, pin.ref), owner: pin.source.owner, repo: pin.source.repo, path: pin.source.path }
    : { url: `file:${pin.source.dir}`, owner: "path", repo: module, path: "" };
  return { module, direct, kind, ...place, commit, cacheKey: cacheKey(pin.source, commit) };
}

export function unsupported(what: string, reason: string): AgentpackError {
  return new AgentpackError("SOURCE_UNSUPPORTED", `\`${what}\` ${reason}, which this agentpack cannot fetch`, {
    hint: "Clone it, and add the package's folder by its path",
  });
}
