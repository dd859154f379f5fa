// From a constraint to a commit, and whether a locked ref still answers a constraint.
import rcompare from "semver/functions/rcompare.js";
import satisfies from "semver/functions/satisfies.js";
import { AgentpackError } from "../../base/errors.ts";
import { compareUtf8 } from "../../base/text.ts";
import { type Constraint, isCommit, isShortCommit, semverRange } from "../../model/manifest/constraint.ts";
import { type Refs, type RemoteSource, repositoryName } from "../../model/source.ts";
import type { Store } from "../store/store.ts";

export interface Revision {
  /** What was asked for: `HEAD`, a name or a commit. For a range, the tag that won. */
  ref: string;
  commit: string;
}

const NAMES_SHOWN = 12;

export function fits({ ref, commit }: Revision, constraint: Constraint): boolean {
  if (constraint.type === "commit") return commit === constraint.commit;
  if (constraint.type === "ref" && isShortCommit(constraint.name)) {
    return ref === constraint.name || commit.startsWith(constraint.name.toLowerCase());
  }
  if (isCommit(ref)) return true;
  if (constraint.type === "range") return inRange(ref, constraint.range);
  return ref === (constraint.type === "default" ? "HEAD" : constraint.name);
}

export async function findRevision(
  store: Store,
  source: RemoteSource,
  constraint: Constraint,
  { fresh, within = [] }: { fresh: boolean /** More ranges that a range's tag must be in. */; within?: string[] },
): Promise<Revision> {
  if (constraint.type === "commit") return { ref: constraint.commit, commit: constraint.commit };
  const refs = await store.refs(source, { fresh });
  const revision = match(refs, constraint, within);
  if (revision) return revision;
  // A remembered answer may be older than the ref.
  if (!fresh) return findRevision(store, source, constraint, { fresh: true, within });
  if (constraint.type === "ref" && isShortCommit(constraint.name)) {
    const commit = await store.expandCommit(source, constraint.name.toLowerCase());
    if (commit) return { ref: constraint.name, commit };
  }
  throw refNotFound(source, refs, constraint);
}

type Floating = Exclude<Constraint, { type: "commit" }>;

function match({ head, branches, tags }: Refs, constraint: Floating, within: string[]): Revision | undefined {
  const found = (ref: string, commit: string | undefined) => (commit ? { ref, commit } : undefined);
  switch (constraint.type) {
    case "default":
      return found("HEAD", head);
    case "tag":
      return found(constraint.name, tags.get(constraint.name));
    case "branch":
      return found(constraint.name, branches.get(constraint.name));
    case "ref":
      return found(constraint.name, tags.get(constraint.name) ?? branches.get(constraint.name));
    case "range": {
      const candidates = [...tags.keys()].filter((tag) =>
        [constraint.range, ...within].every((range) => inRange(tag, range)),
      );
      const [highest] = candidates.sort((a, b) => rcompare(a, b) || compareUtf8(a, b));
      return highest === undefined ? undefined : found(highest, tags.get(highest));
    }
  }
}

/** `semver` drops one leading `v` and takes only full versions. */
function inRange(tag: string, range: string): boolean {
  const translated = semverRange(range);
  return translated !== undefined && satisfies(tag, translated);
}

export function refNotFound(source: RemoteSource, refs: Refs, constraint: Floating): AgentpackError {
  const repository = repositoryName(source);
  const fail = (problem: string, hint: string) =>
    new AgentpackError("REF_NOT_FOUND", `${repository} ${problem}`, {
      details: { branches: listed(refs.branches), tags: listed(refs.tags) },
      hint,
    });
  if (constraint.type === "default") return fail("has no default branch", "Push a commit to it, or name a ref");
  if (constraint.type === "range") {
    const hint = `Widen the range. For a branch of that name, write { branch = "${constraint.range}" } in the manifest`;
    return fail(`has no tag in the range \`${constraint.range}\``, hint);
  }
  const kind = constraint.type === "ref" ? "branch, tag or commit" : constraint.type;
  return fail(
    `has no ${kind} \`${constraint.name}\``,
    "Name one of the repository's branches or tags, or a full commit",
  );
}

function listed(refs: ReadonlyMap<string, string>): string {
  const more = refs.size > NAMES_SHOWN ? ` and ${refs.size - NAMES_SHOWN} more` : "";
  return [...refs.keys()].slice(0, NAMES_SHOWN).join(", ") + more || "(none)";
}
