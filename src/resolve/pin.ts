// A pin says which bytes a module stands for. It is all that differs between kinds of source.
import { fileURLToPath } from "node:url";
import { AgentpackError } from "../base/errors.ts";
import { githubUrl, type LockedPackage, lockedGithubSource, lockedRef, originOf } from "../model/lockfile.ts";
import type { Dependency } from "../model/manifest-dependency.ts";
import { cacheKey, type PathSource, type RemoteSource, type Source, withoutCredentials } from "../model/source.ts";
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
  source: RemoteSource;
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
  const { module, constraint } = dependency;
  const source = sourceOf(dependency);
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

export function sourceOf({ source, plugin }: Dependency): Source {
  return plugin ? { ...source, plugin } : source;
}

export function isSameSource(a: Source, b: Source): boolean {
  return cacheKey(a, "") === cacheKey(b, "");
}

/** Whether the entry still answers the manifest, a folder's files aside. */
export function isSatisfiedBy(dependency: Dependency, locked: LockedPackage): boolean {
  const source = sourceOf(dependency);
  if (locked.module !== dependency.module || originOf(locked) !== source.type) return false;
  // An absolute URL says where the folder was on its writer's machine, so only the files can be compared.
  if (source.type === "path") {
    return (
      locked.plugin === source.plugin && (locked.url === `file:${source.dir}` || locked.url.startsWith("file:///"))
    );
  }
  const pinned = lockedRemote(locked);
  return pinned !== undefined && isSameSource(pinned, source) && fits(revisionOf(locked), dependency.constraint);
}

function lockedRemote(locked: LockedPackage): RemoteSource | undefined {
  const { url, path, plugin } = locked;
  const source: RemoteSource | undefined =
    originOf(locked) === "git" ? { type: "git", url, path } : lockedGithubSource(locked);
  return source && plugin ? { ...source, plugin } : source;
}

function revisionOf(locked: LockedPackage): Revision {
  return { ref: lockedRef(locked) ?? "HEAD", commit: locked.commit };
}

/** For an entry that no manifest speaks for. */
export function pinAsLocked(locked: LockedPackage): Pin {
  const { module, direct, url, plugin } = locked;
  if (originOf(locked) === "path") {
    const dir = url.startsWith("file:///") ? fileURLToPath(url) : url.slice("file:".length);
    return { module, direct, source: { type: "path", dir, plugin }, kept: locked };
  }
  const source = lockedRemote(locked);
  if (!source) throw unsupported(module, `comes from ${url}`);
  return { module, direct, source, ...revisionOf(locked), kept: locked };
}

/** The lock entry, less its content hash. */
export function entryOf(pin: Pin, { commit, kind }: Pick<LockedPackage, "commit" | "kind">): LockedPackage {
  const { module, direct, kept } = pin;
  if (kept?.commit === commit) return { ...kept, direct };
  const { plugin } = pin.source;
  return { module, direct, kind, ...placeOf(pin), commit, cacheKey: cacheKey(pin.source, commit), plugin };
}

function placeOf(pin: Pin): Pick<LockedPackage, "url" | "owner" | "repo" | "path" | "ref"> {
  if (!isRemote(pin)) return { url: `file:${pin.source.dir}`, owner: "path", repo: pin.module, path: "" };
  const { source, ref } = pin;
  if (source.type === "git")
    return { url: withoutCredentials(source.url), owner: "", repo: "", path: source.path, ref };
  return { url: githubUrl(source, ref), owner: source.owner, repo: source.repo, path: source.path };
}

export function unsupported(what: string, reason: string): AgentpackError {
  return new AgentpackError("SOURCE_UNSUPPORTED", `\`${what}\` ${reason}, which this agentpack cannot fetch`, {
    hint: "Clone it, and add the package's folder by its path",
  });
}
