// The full program's way to install a locked tree: from verified tarballs, once, however many ask.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { isSwitchedOn } from "../../base/env.ts";
import { withFileLock } from "../../base/file-lock.ts";
import { inParallel } from "../../base/parallel.ts";
import type { Context } from "../../model/context.ts";
import { limitsFrom } from "../../model/limits.ts";
import { findUnchanged, type Installed } from "./installed.ts";
import { settleTree } from "./publish.ts";
import {
  checkSpec,
  entriesForThisMachine,
  isServer,
  type NpmSpec,
  npmRoot,
  type Place,
  placeOf,
  type TreeSpec,
} from "./spec.ts";
import { obtainTarball, tarballPath } from "./tarballs.ts";
import { unpack } from "./unpack.ts";

const PARALLEL_DOWNLOADS = 8;

/** Runs the tree's install scripts if the spec says so: the caller has seen to the user's approval. */
export async function installTree(context: Context, spec: TreeSpec): Promise<Installed> {
  if (isServer(spec)) checkSpec(spec);
  const { env, reporter } = context;
  const place = placeOf(npmRoot(context.home), spec);
  const atHand = () => (isSwitchedOn(env.AGENTPACK_FULL_VERIFY) ? undefined : findUnchanged(place));
  const entries = entriesForThisMachine(spec);
  const label = isServer(spec) ? `${spec.package}@${spec.version}` : `the npm dependencies of ${spec.module}`;
  const fill = (draft: string) =>
    reporter.progress(`Installing ${label}`, () =>
      inParallel(entries, PARALLEL_DOWNLOADS, async (entry) =>
        unpack(await obtainTarball(context, spec, entry), entry, draft, entries, limitsFrom(env)),
      ),
    );
  return atHand() ?? lockTree(place, () => atHand() ?? settleTree(place, spec, { env, fill, warn: reporter.warn }));
}

/** All that can be done ahead for a tree whose scripts may not run yet. */
export async function downloadTree(context: Context, spec: NpmSpec): Promise<void> {
  checkSpec(spec);
  const root = npmRoot(context.home);
  const missing = entriesForThisMachine(spec).filter(({ integrity }) => !existsSync(tarballPath(root, integrity)));
  if (missing.length === 0) return;
  await context.reporter.progress(`Downloading ${spec.package}@${spec.version}`, () =>
    inParallel(missing, PARALLEL_DOWNLOADS, (entry) => obtainTarball(context, spec, entry)),
  );
}

export function lockTree<T>({ root, name }: Place, work: () => Promise<T> | T): Promise<T> {
  return withFileLock(join(root, "locks", `${name}.lock`), work);
}
