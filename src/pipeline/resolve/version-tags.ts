// Which tags are a package's versions. `v1.2.0` versions a whole repository, and `lint--v1.2.0` one plugin of it.
import { posix } from "node:path";
import rcompare from "semver/functions/rcompare.js";
import valid from "semver/functions/valid.js";
import { hasCode } from "../../base/errors.ts";
import { compareUtf8 } from "../../base/text.ts";
import { asString } from "../../base/values.ts";
import { limitsFrom } from "../../model/limits.ts";
import { describeSource, type Refs, type RemoteSource, repositoryName } from "../../model/source.ts";
import { withoutGitSuffix } from "../../model/sources/git.ts";
import type { Store } from "../store/store.ts";
import { manifestsIn } from "./plugin-manifests.ts";

export interface VersionTag {
  ref: string;
  commit: string;
  version: string;
  /** Absent for a version of the whole repository. */
  plugin?: string;
}

/** `semver` drops one leading `v` and takes only full versions. */
export function parseVersionTag(tag: string): Pick<VersionTag, "version" | "plugin"> | undefined {
  const [, plugin, rest = tag] = (valid(tag) ? undefined : /^(.+)--(v.+)$/.exec(tag)) ?? [];
  const version = valid(rest);
  return version ? { version, plugin } : undefined;
}

/** Highest first. */
export function versionTagsOf({ tags }: Refs): VersionTag[] {
  return [...tags]
    .flatMap(([ref, commit]) => {
      const parsed = parseVersionTag(ref);
      return parsed ? { ref, commit, ...parsed } : [];
    })
    .sort((a, b) => rcompare(a.version, b.version) || compareUtf8(a.ref, b.ref));
}

/** The tags that a range chooses from, best first. `locked` is where the package is pinned now. */
export async function versionsOf(
  store: Store,
  source: RemoteSource,
  refs: Refs,
  locked?: { ref: string; commit: string },
): Promise<VersionTag[]> {
  const all = versionTagsOf(refs);
  const tagged = new Set(all.flatMap(({ plugin }) => plugin ?? []));
  const names = tagged.size === 0 ? [] : await namesOf(store, source, refs, locked);
  const own = names.find((name) => tagged.has(name));
  const versions = all.filter(({ plugin }) => plugin === undefined || plugin === own);
  // A repository's version is that of the package at its root. For any other package, its own tags say more.
  const isWhole = source.path === "" && !source.plugin;
  return isWhole ? versions : versions.sort((a, b) => Number(!a.plugin) - Number(!b.plugin));
}

/** A tag has the plugin's name, which its folder need not have. */
async function namesOf(
  store: Store,
  source: RemoteSource,
  { head }: Refs,
  locked: { ref: string; commit: string } | undefined,
): Promise<string[]> {
  if (source.plugin) return [source.plugin];
  const folder = posix.basename(source.path || withoutGitSuffix(repositoryName(source)).replaceAll(":", "/"));
  const commit = locked?.commit ?? head;
  if (!commit || (locked && parseVersionTag(locked.ref)?.plugin === folder)) return [folder];
  try {
    const [stored] = await store.trees([{ module: describeSource(source), source, commit }]);
    const manifests = stored ? manifestsIn(stored.tree.dir, limitsFrom({})) : [];
    const names = manifests.flatMap(({ name }) => asString(name) ?? []);
    return names.length > 0 ? names : [folder];
  } catch (error) {
    // The package may be gone or broken at that commit, and still sound at its tags.
    const isGone = hasCode(error, "PACKAGE_NOT_FOUND", "COMMIT_NOT_FOUND");
    if (isGone || hasCode(error, "INVALID_PACKAGE", "INVALID_JSON", "SEVERAL_PLUGINS", "LIMIT_EXCEEDED"))
      return [folder];
    throw error;
  }
}
