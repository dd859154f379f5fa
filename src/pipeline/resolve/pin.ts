// A pin says which bytes a module stands for. It is all that differs between kinds of source.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { AgentpackError } from "../../base/errors.ts";
import type { Home } from "../../model/home.ts";
import { githubUrl, type LockedPackage, lockedGithubSource, lockedRef, originOf } from "../../model/lock/lockfile.ts";
import { type Dependency, isGitUrl } from "../../model/manifest/dependency.ts";
import { isPlainSegment } from "../../model/module-id.ts";
import { LOCK_FILE } from "../../model/project.ts";
import { cacheKey, type PathSource, type RemoteSource, type Source, withoutCredentials } from "../../model/source.ts";
import type { Revision } from "./refs.ts";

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
  /** The folder is in the home's `local/`, and only the lock names it. */
  isMirror?: boolean;
}

export const isRemote = (pin: Pin): pin is RemotePin => pin.source.type !== "path";

export function sourceOf({ source, plugin }: Dependency): Source {
  return plugin ? { ...source, plugin } : source;
}

export function isSameSource(a: Source, b: Source): boolean {
  return cacheKey(a, "") === cacheKey(b, "");
}

/** Whether the entry is of the source that the dependency names, whatever its commit. */
export function isEntryFor(dependency: Dependency, locked: LockedPackage): boolean {
  const source = sourceOf(dependency);
  if (locked.module !== dependency.module || locked.plugin !== source.plugin) return false;
  const origin = originOf(locked);
  if (origin === "mirror") return source.type !== "git";
  if (origin !== source.type) return false;
  // An absolute URL says where the folder was on its writer's machine, so only the files can be compared.
  if (source.type === "path") return locked.url === `file:${source.dir}` || locked.url.startsWith("file:///");
  const pinned = lockedRemote(locked);
  return pinned !== undefined && isSameSource(pinned, source);
}

export function lockedRemote(locked: LockedPackage): RemoteSource | undefined {
  const { url, path, plugin } = locked;
  const isGit = originOf(locked) === "git" && isGitUrl(url);
  const source: RemoteSource | undefined = isGit ? { type: "git", url, path } : lockedGithubSource(locked);
  return source && plugin ? { ...source, plugin } : source;
}

export function revisionOf(locked: LockedPackage): Revision {
  // A mirror knows no refs, so its entry is like one made from a commit.
  const ref = originOf(locked) === "mirror" ? locked.commit : lockedRef(locked);
  return { ref: ref ?? "HEAD", commit: locked.commit };
}

/** For an entry that is taken as it stands. */
export function pinAsLocked(home: Home, locked: LockedPackage): Pin {
  const { module, direct, url, plugin } = locked;
  const base = { module, direct, kept: locked };
  const place = url.slice(url.indexOf(":") + 1);
  if (originOf(locked) === "path") {
    return { ...base, source: { type: "path", dir: url.startsWith("file:///") ? fileURLToPath(url) : place, plugin } };
  }
  if (originOf(locked) === "mirror" && place.split("/").every(isPlainSegment)) {
    return { ...base, source: { type: "path", dir: join(home.root, "local", place) }, isMirror: true };
  }
  const source = lockedRemote(locked);
  if (source) return { ...base, source, ...revisionOf(locked) };
  throw new AgentpackError(
    "LOCK_INVALID",
    `${LOCK_FILE}: \`${module}\` comes from ${withoutCredentials(url)}, which is no source`,
    {
      hint: "Delete that [[packages]] entry, and add the package again",
    },
  );
}

/** The lock entry, less its content hash. */
export function entryOf(pin: Pin, { commit, kind }: Pick<LockedPackage, "commit" | "kind">): LockedPackage {
  const { module, direct, kept } = pin;
  if (kept?.commit === commit) return { ...kept, direct, url: withoutCredentials(kept.url) };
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
