// Some parts of an address are a ref only if the repository has one of that name.
import { isCommit, isShortCommit } from "../../model/manifest/constraint.ts";
import { type RemoteSource, repositoryName } from "../../model/source.ts";
import type { NamedRef } from "../../model/sources/address.ts";
import type { Store } from "../store/store.ts";
import type { ResolveContext, WantedSource } from "./wanted-source.ts";

export async function settleRef(
  source: RemoteSource,
  { ref, isLiteral, refKind, doubtfulPart }: NamedRef,
  { context, store }: ResolveContext,
): Promise<WantedSource> {
  if (!ref || !doubtfulPart || (await hasRef(store, source, ref))) return { source, ref, isLiteral, refKind };
  context.reporter.warn(`${repositoryName(source)} has no branch or tag \`${ref}\`, so \`${doubtfulPart}\` is ignored`);
  return { source };
}

/** A name that looks like a commit counts unasked. */
export async function hasRef(
  store: Store,
  source: RemoteSource,
  name: string,
  tries = [false, true],
): Promise<boolean> {
  if (isCommit(name) || isShortCommit(name)) return true;
  for (const fresh of tries) {
    const { branches, tags } = await store.refs(source, { fresh });
    if (branches.has(name) || tags.has(name)) return true;
  }
  return false;
}
