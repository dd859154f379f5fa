// A pin says which bytes a module stands for. It is all that differs between kinds of source.
import { fileURLToPath } from "node:url";
import { AgentpackError } from "../base/errors.ts";
import { githubUrl, type LockedPackage, lockedGithubSource, lockedRef, originOf } from "../model/lockfile.ts";
import type { Dependency } from "../model/manifest-dependency.ts";
import { githubModuleId } from "../model/module-id.ts";
import { cacheKey, type GithubSource, type PathSource } from "../model/source.ts";
import type { Store } from "../store/store.ts";
import { findRevision, fits } from "./refs.ts";

export type Pin = RemotePin | FolderPin;

interface PinBase {
  module: string;
  direct: boolean;
  /** The lock's entry for the module. It stays as it is if the commit turns out the same. */
  kept?: LockedPackage;
}

export interface RemotePin extends PinBase {
  source: GithubSource;
  ref: string;
  commit: string;
}

/** A folder's commit is known only once its files were read. */
export interface FolderPin extends PinBase {
  source: PathSource;
}

export const isRemote = (pin: Pin): pin is RemotePin => pin.source.type !== "path";

/** Keeps the locked commit while it fits, which needs no network. `move` asks the repository regardless. */
export async function pinDependency(
  store: Store,
  { module, source, plugin, constraint }: Dependency,
  locked: LockedPackage | undefined,
  move: boolean,
): Promise<Pin> {
  if (source.type === "git") throw unsupported(module, "comes from a Git host other than GitHub");
  if (plugin) throw unsupported(module, "is an entry of a catalog");
  if (source.type === "path") {
    // An absolute URL says where the folder was on its writer's machine, so only the files can be compared.
    const isSameFolder = locked && originOf(locked) === "path" && locked.url === `file:${source.dir}`;
    return {
      module,
      direct: true,
      source,
      kept: isSameFolder || locked?.url.startsWith("file:///") ? locked : undefined,
    };
  }
  const lockedSource = locked && lockedGithubSource(locked);
  const current = locked && lockedSource && githubModuleId({ source: lockedSource }) === module ? locked : undefined;
  const revision = current && { ref: lockedRef(current) ?? "HEAD", commit: current.commit };
  const fitting = revision && fits(revision, constraint) ? revision : undefined;
  const chosen = fitting && !move ? fitting : await findRevision(store, source, constraint, { fresh: move });
  return { module, direct: true, source, ...chosen, kept: chosen.ref === fitting?.ref ? current : undefined };
}

/** For an entry that no manifest speaks for. */
export function pinAsLocked(locked: LockedPackage): Pin {
  const { module, direct, commit, url } = locked;
  if (locked.plugin) throw unsupported(module, "is an entry of a catalog");
  if (originOf(locked) === "path") {
    const dir = url.startsWith("file:///") ? fileURLToPath(url) : url.slice("file:".length);
    return { module, direct, source: { type: "path", dir }, kept: locked };
  }
  const source = lockedGithubSource(locked);
  if (!source) throw unsupported(module, `comes from ${url}`);
  return { module, direct, source, ref: lockedRef(locked) ?? "HEAD", commit, kept: locked };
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
