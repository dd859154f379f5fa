// Whether a target is a package or a marketplace.
import { hasCode } from "../base/errors.ts";
import { type Constraint, isCommit, parseConstraint } from "../model/constraint.ts";
import type { RemoteSource } from "../model/source.ts";
import type { Survey } from "../store/store.ts";
import { findRevision } from "./refs.ts";
import { moduleOf, refKeyOf, type Target, type Workplace } from "./target.ts";

export async function surveyTarget(target: Target, at: Workplace): Promise<Survey> {
  const { source } = target;
  return at.store.survey(source, source.type === "path" ? undefined : await commitOf(source, target, at));
}

/** A tree is only ever built of a package. */
export async function hasCachedTree(target: Target, at: Workplace): Promise<boolean> {
  const { source } = target;
  if (source.type === "path") return false;
  const pin = { module: moduleOf(target, at.root), source, commit: await commitOf(source, target, at) };
  try {
    await at.store.trees([pin], { offline: true });
    return true;
  } catch (error) {
    if (hasCode(error, "NOT_CACHED")) return false;
    throw error;
  }
}

/** Whether a bare string in the manifest would not do for the target's ref. */
export function needsRefKey({ source, ref = "HEAD", isLiteral }: Target): boolean {
  if (ref === "HEAD") return false;
  return source.type === "git" || (isLiteral === true && parseConstraint(ref).type === "range");
}

async function commitOf(source: RemoteSource, target: Target, { store }: Workplace): Promise<string> {
  const { ref = "" } = target;
  const isName = needsRefKey(target) && !isCommit(ref) && (await refKeyOf(store, source, target)) !== "version";
  const constraint: Constraint = isName ? { type: "ref", name: ref } : parseConstraint(ref);
  return (await findRevision(store, source, constraint, { fresh: false })).commit;
}
