// Whether a target is a package or a marketplace. A commit is asked once, so a warm cache answers offline.
import { join } from "node:path";
import { hasCode } from "../base/errors.ts";
import { asRecord } from "../base/values.ts";
import { type Constraint, isCommit, parseConstraint } from "../model/constraint.ts";
import { cacheKey, type RemoteSource } from "../model/source.ts";
import { readRecord, writeRecord } from "../store/records.ts";
import type { Survey } from "../store/store.ts";
import { findRevision } from "./refs.ts";
import { moduleOf, refKeyOf, type Target, type Workplace } from "./target.ts";

export async function surveyTarget(target: Target, at: Workplace): Promise<Survey> {
  const { source } = target;
  if (source.type === "path") return at.store.survey(source, undefined);
  const commit = await commitOf(source, target, at);
  const path = join(at.context.home.cache, "surveys", `${cacheKey(source, commit)}.json`);
  const known = asSurvey(readRecord(path));
  if (known) return known;
  const survey = await at.store.survey(source, commit);
  writeRecord(path, survey);
  return survey;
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

function asSurvey(record: Record<string, unknown> | undefined): Survey | undefined {
  if (!Array.isArray(record?.catalogs)) return undefined;
  const catalogs = record.catalogs.map(asRecord).map(({ file, text }) => ({ file: String(file), text: String(text) }));
  return { catalogs, isPackage: record.isPackage === true };
}
