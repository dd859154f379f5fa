// A module gets one commit. Of the requirements on it, those of the strongest kind decide.
import { type Constraint, isShortCommit } from "../../model/manifest/constraint.ts";
import type { Refs } from "../../model/source.ts";
import { fits, type Revision } from "./refs.ts";
import type { Requirement, Requirements } from "./requirements.ts";

const STRONGEST_FIRST = ["commit", "range", "tag", "branch", "default"] as const;
type Kind = (typeof STRONGEST_FIRST)[number];

export interface Ranking {
  kind: Kind;
  /** All of these must hold. */
  winners: Requirements;
  losers: Requirement[];
  /** Two winners that name different things. */
  clash?: Requirements;
}

/** Only `refs` can tell whether a bare name is a tag. Without them, one that starts like a version counts as one. */
export function rank(requirements: Requirements, refs?: Refs): Ranking {
  const kindOf = ({ constraint }: Requirement) =>
    constraint.type === "ref" ? kindOfName(constraint.name, refs) : constraint.type;
  const strength = (one: Requirement) => STRONGEST_FIRST.indexOf(kindOf(one));
  // Of two spellings of one commit, the longer says more.
  const outranks = (a: Requirement, b: Requirement) =>
    strength(a) < strength(b) || (kindOf(a) === "commit" && nameOf(a) !== nameOf(b) && isPrefix(b, a));
  const best = requirements.reduce((leader, one) => (outranks(one, leader) ? one : leader));
  const kind = kindOf(best);
  const peers = requirements.filter((one) => one !== best && kindOf(one) === kind);
  const rival = peers.find((one) => (kind === "commit" ? !isPrefix(one, best) : nameOf(one) !== nameOf(best)));
  return {
    kind,
    winners: [best, ...peers],
    losers: requirements.filter((one) => kindOf(one) !== kind),
    clash: rival && [best, rival],
  };
}

export function isAnswer({ winners, clash }: Ranking, revision: Revision): boolean {
  return !clash && winners.every(({ constraint }) => fits(revision, constraint));
}

/** Whether a requirement that is not known yet could win over these. A commit would have left a pin that fits. */
export function canBeOutranked({ kind }: Ranking): boolean {
  return kind !== "commit" && kind !== "range";
}

/** Whether the ranking depends on what a bare name is in the repository. */
export function needsRefs(requirements: Requirements): boolean {
  const named = requirements.filter(({ constraint }) => constraint.type !== "default");
  const isBare = ({ constraint }: { constraint: Constraint }) => constraint.type === "ref";
  return named.some(isBare) && new Set(named.map(nameOf)).size > 1;
}

function kindOfName(name: string, refs: Refs | undefined): Kind {
  if (refs?.tags.has(name)) return "tag";
  if (refs?.branches.has(name)) return "branch";
  if (isShortCommit(name)) return "commit";
  return /^v?\d|--v\d/.test(name) ? "tag" : "branch";
}

/** Empty for ranges and the default branch, which never clash by name. */
export function nameOf({ constraint }: Requirement): string {
  if (constraint.type === "commit") return constraint.commit;
  return "name" in constraint ? constraint.name : "";
}

function isPrefix(short: Requirement, long: Requirement): boolean {
  return nameOf(long).toLowerCase().startsWith(nameOf(short).toLowerCase());
}
