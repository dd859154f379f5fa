// Dependencies become pins, pins become verified trees, and trees become lock entries.
import { AgentpackError } from "../base/errors.ts";
import { type Lock, type LockedPackage, lockedRef, type ResolvedPackage } from "../model/lockfile.ts";
import type { Manifest } from "../model/manifest.ts";
import { MANIFEST_FILE } from "../model/project.ts";
import { cacheKey } from "../model/source.ts";
import type { Store, StoredTree } from "../store/store.ts";
import { entryOf, isRemote, type Pin, pinAsLocked, pinDependency } from "./pin.ts";

export interface ResolveOptions {
  /** The modules whose floating pins move to what upstream has now. */
  move?: "all" | readonly string[];
  /** Give every package a content hash, downloading again where needed, and follow even an empty manifest. */
  relock?: boolean;
  /** Take content from the cache only. */
  offline?: boolean;
  /** Fetch damaged cache entries again. */
  repair?: boolean;
  /** Fail where the lock would change. An entry without a content hash stays so. */
  frozen?: boolean;
}

/** Every package of the project: the manifest's in its order, then those that packages require. */
export async function resolvePackages(
  store: Store,
  { dependencies }: Manifest,
  lock: Lock,
  options: ResolveOptions,
): Promise<ResolvedPackage[]> {
  const { move = [], relock } = options;
  const load = (pins: Pin[]) => loadPins(store, pins, lock, options);
  if (dependencies.length === 0 && !relock) return refuseMoves(lock, await load(lock.packages.map(pinAsLocked)));

  const unclaimed = new Map(lock.packages.map((locked) => [locked.module, locked]));
  const pins = dependencies.map((dependency) =>
    pinDependency(
      store,
      dependency,
      unclaimed.get(dependency.module),
      move === "all" || move.includes(dependency.module),
    ),
  );
  const direct = await load(await inOrder(pins));
  for (const { module } of direct) unclaimed.delete(module);

  // Only a package with a manifest of its own can be the reason for an indirect entry.
  const mayRequire = direct.some(({ tree }) => tree.entries.some((entry) => entry.path === MANIFEST_FILE));
  const indirect = [...unclaimed.values()].filter((locked) => mayRequire && !locked.direct);
  return [...direct, ...(await load(indirect.map(pinAsLocked)))];
}

async function loadPins(store: Store, pins: Pin[], lock: Lock, options: ResolveOptions): Promise<ResolvedPackage[]> {
  // A hash that the lock has for some bytes is never replaced, whichever entry it came from.
  const hashes = new Map(lock.packages.filter((old) => old.contentHash).map((old) => [old.cacheKey, old.contentHash]));
  const stored = new Map<Pin, StoredTree | undefined>();

  // Folders first: a missing one fails at once, before any download.
  for (const pin of pins) {
    if (pin.source.type === "path") stored.set(pin, await store.snapshot(pin.module, pin.source, pin.kept, options));
  }
  const remote = pins.filter(isRemote);
  const trees = await store.trees(
    remote.map(({ module, source, commit }) => ({
      module,
      source,
      commit,
      contentHash: hashes.get(cacheKey(source, commit)),
    })),
    { offline: options.offline, rehash: options.relock, repair: options.repair },
  );
  for (const [index, pin] of remote.entries()) stored.set(pin, trees[index]);

  return pins.map((pin) => {
    const result = stored.get(pin);
    if (!result) throw new Error(`The store gave no tree for ${pin.module}`);
    const entry = entryOf(pin, result);
    // A folder's commit leaves out execute bits, so its files can change under one cache key.
    const known = isRemote(pin) ? hashes.get(entry.cacheKey) : undefined;
    const contentHash =
      known ??
      (result.fetched && !(options.frozen && pin.kept && !pin.kept.contentHash) ? result.tree.contentHash : undefined);
    return { module: pin.module, locked: { ...entry, contentHash }, tree: result.tree };
  });
}

/** A lock that is taken as it is cannot follow a folder's changes. */
function refuseMoves(lock: Lock, packages: ResolvedPackage[]): ResolvedPackage[] {
  const moved = packages.find(({ locked }, index) => locked.commit !== lock.packages[index]?.commit);
  if (!moved) return packages;
  throw new AgentpackError("LOCK_STALE", `the files of \`${moved.module}\` changed, and no manifest declares it`, {
    hint: "Run `agentpack add` with its folder to pin them anew",
  });
}

/** Like `Promise.all`, but the failure is that of the first in the list, not of the fastest. */
async function inOrder<T>(work: Promise<T>[]): Promise<T[]> {
  return (await Promise.allSettled(work)).map((result) => {
    if (result.status === "rejected") throw result.reason;
    return result.value;
  });
}

/** One line for each package whose entry differs. */
export function describeChanges(before: LockedPackage[], after: LockedPackage[]): string[] {
  const old = new Map(before.map((locked) => [locked.module, locked]));
  const remaining = new Set(after.map((locked) => locked.module));
  return [
    ...before.filter(({ module }) => !remaining.has(module)).map(({ module }) => `removed ${module}`),
    ...after.flatMap((locked) => describeChange(old.get(locked.module), locked) ?? []),
  ];
}

function describeChange(old: LockedPackage | undefined, now: LockedPackage): string | undefined {
  if (!old) return `added ${now.module} at ${describePin(now)}`;
  if (old.commit !== now.commit) return `moved ${now.module} from ${describePin(old)} to ${describePin(now)}`;
  if (old.url !== now.url) return `${now.module} now follows ${lockedRef(now) ?? now.url}`;
  if (old.contentHash !== now.contentHash) return `recorded the content hash of ${now.module}`;
  return old.direct === now.direct ? undefined : `${now.module} is now a direct dependency`;
}

/** `1a2b3c4`, or `1a2b3c4 (v1.2.0)`. */
export function describePin(locked: LockedPackage): string {
  const ref = lockedRef(locked);
  const isNamed = ref !== undefined && ref !== "HEAD" && !locked.commit.startsWith(ref);
  return locked.commit.slice(0, 7) + (isNamed ? ` (${ref})` : "");
}
