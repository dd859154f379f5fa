// Builds the trees of one commit's pins. A locked hash's prefix says how its commit is read. A new pin gets what a
// clone would hold, under the oldest prefix that gives those files.
import { AgentpackError, retold } from "../../base/errors.ts";
import type { Context, Reporter } from "../../model/context.ts";
import { LimitError, limitsFrom } from "../../model/limits.ts";
import type { Pin } from "../../model/package/tree.ts";
import { type CheckoutRequest, checkOut, type Extras, exportOf, mayDifferFromExport } from "../sources/checkout.ts";
import type { Clone } from "../sources/clone.ts";
import type { CommitFiles } from "../sources/commit-files.ts";
import type { Candidate } from "./cache.ts";
import { cloneScheme, extrasOf, parseContentHash } from "./content-hash.ts";
import { type Draft, finishDraft } from "./draft.ts";
import { buildPackages } from "./extract.ts";
import { catalogsAbove } from "./markers.ts";
import { listPaths } from "./messages.ts";

export interface BuildSetup {
  context: Context;
  workspace: string;
  cloneOf: CheckoutRequest["cloneOf"];
}

export type Built = [Pin, Candidate];

const EVERYTHING: Extras = { submodules: true, lfs: true };
const EXTRA_NAMES = { submodules: "submodules", lfs: "Git LFS files" };

/** All that building the pin's tree may read, links aside. */
export function pathsOf({ source }: Pin): string[] {
  return [source.path, ...catalogsAbove(source.path)];
}

/** Whether the pin is locked to files that no archive holds. */
export function needsClone({ contentHash }: Pin): boolean {
  return extrasIn(contentHash) !== undefined;
}

/** Whether the pin is new, and moves from such files. */
export function followsClone({ contentHash, formerHash }: Pin): boolean {
  return contentHash === undefined && extrasIn(formerHash) !== undefined;
}

export function cannotMove({ module }: Pin, loss: string, cause: AgentpackError): AgentpackError {
  const hint = `${cause.hint}. To do without them, remove the package and add it again`;
  return retold(cause, `\`${module}\` ${loss}: ${cause.message}`, hint);
}

function extrasIn(hash: string | undefined): Extras | undefined {
  return hash === undefined ? undefined : extrasOf(parseContentHash(hash).scheme);
}

export async function buildFromExport(setup: BuildSetup, files: CommitFiles, pins: Pin[]): Promise<Built[]> {
  const drafts = await draftsOf(setup, files, pins, setup.context.reporter);
  return drafts.map(([pin, draft]) => [pin, finishDraft(draft, pin.contentHash)]);
}

export async function buildFromClone(setup: BuildSetup, clone: Clone, pins: Pin[]): Promise<Built[]> {
  const apart = pins.filter((pin) => (pin.contentHash ? needsClone(pin) : mayDifferFromExport(clone, pathsOf(pin))));
  const plain = pins.filter((pin) => !apart.includes(pin));
  const built = plain.length > 0 ? await buildFromExport(setup, exportOf(clone), plain) : [];
  for (const pin of apart) built.push([pin, await buildFromCheckout(setup, clone, pin)]);
  return built;
}

async function buildFromCheckout(setup: BuildSetup, clone: Clone, pin: Pin, wanted = EVERYTHING): Promise<Candidate> {
  const { context, cloneOf } = setup;
  const { module, source, contentHash } = pin;
  const warnOfLack = (what: string, { message, hint }: AgentpackError) =>
    context.reporter.warn(
      `\`${module}\` lacks its ${what}: ${message}. ${hint}, then remove the package and add it again`,
    );

  const checkout = await checkOut(context, clone, {
    source,
    paths: pathsOf(pin),
    extras: extrasIn(contentHash) ?? wanted,
    cloneOf,
    onFailure(kind, paths, cause) {
      const what = `${EXTRA_NAMES[kind]} (${listPaths(paths)})`;
      // A host that is down today would cost the files until the commit moves again. A limit holds tomorrow too.
      const isLoss = followsClone(pin) && extrasIn(pin.formerHash)?.[kind] && !(cause instanceof LimitError);
      if (isLoss) throw cannotMove(pin, `would lose its ${what}`, cause);
      if (!contentHash) return warnOfLack(what, cause);
      const message = `\`${module}\` is locked with its ${what}, but ${cause.message}`;
      throw retold(cause, message);
    },
  });
  for (const [path, reason] of checkout.refused) {
    context.reporter.warn(`\`${module}\` lacks the submodule \`${path}\`: ${reason}`);
  }
  const held = (["submodules", "lfs"] as const).find((kind) => checkout.extras[kind]);
  let draft: Draft;
  try {
    [[, draft]] = (await draftsOf(setup, checkout, [pin], context.reporter)) as [[Pin, Draft]];
  } catch (error) {
    // A small plugin may have large projects as submodules, and need none of them.
    if (contentHash || !held || !(error instanceof LimitError)) throw error;
    warnOfLack(EXTRA_NAMES[held], error);
    return buildFromCheckout(setup, clone, pin, { ...checkout.extras, [held]: false });
  }
  if (contentHash) return finishDraft(draft, contentHash);

  const candidate = finishDraft(draft, undefined, cloneScheme(checkout.extras));
  // A submodule on the way to a catalog, for one, may add nothing to the tree.
  const exported = await quietExport(setup, clone, pin);
  const digestOf = (hash: string) => parseContentHash(hash).digest;
  return exported && digestOf(exported.contentHash) === digestOf(candidate.contentHash) ? exported : candidate;
}

/** The tree that the commit's archive gives, if it gives one. */
async function quietExport(setup: BuildSetup, clone: Clone, pin: Pin): Promise<Candidate | undefined> {
  try {
    const [built] = await draftsOf(setup, exportOf(clone), [pin], { ...setup.context.reporter, warn() {} });
    return built && finishDraft(built[1]);
  } catch (error) {
    if (error instanceof AgentpackError) return undefined;
    throw error;
  }
}

async function draftsOf(
  setup: BuildSetup,
  files: CommitFiles,
  pins: Pin[],
  reporter: Reporter,
): Promise<[Pin, Draft][]> {
  const orders = pins.map((pin) => ({
    pin,
    module: pin.module,
    source: pin.source,
    resolveLinks: pin.contentHash === undefined || !["v1", "v2"].includes(parseContentHash(pin.contentHash).scheme),
  }));
  const built = await buildPackages(
    { files, limits: limitsFrom(setup.context.env), reporter },
    orders,
    setup.workspace,
  );
  return built.map(({ order, draft }) => [order.pin, draft]);
}
