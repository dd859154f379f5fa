// The walk from the project's dependencies to every package that they require.
import { AgentpackError } from "../../base/errors.ts";
import { unique } from "../../base/values.ts";
import type { ResolvedPackage } from "../../model/lock/lockfile.ts";
import { MANIFEST_FILE } from "../../model/project.ts";
import type { Choice } from "./choose.ts";
import type { Pin } from "./pin.ts";
import { addRequirement, type Requirement, type Requirements, requesterOf } from "./requirements.ts";

export interface Steps {
  /** `tentative` while the requirements may be incomplete. */
  choose(requirements: Requirements, tentative: boolean): Promise<Choice>;
  /** Gets a whole level at once, so that its downloads run side by side. */
  load(pins: Pin[]): Promise<ResolvedPackage[]>;
  requirementsOf(resolved: ResolvedPackage): Requirement[];
}

export interface Graph {
  /** Breadth first, in key order. */
  packages: ResolvedPackage[];
  overruled: string[];
}

type Demands = Map<string, Requirements>;

interface Walk extends Graph {
  found: Demands;
  failure?: AgentpackError;
}

/**
 * A requirement can turn up after its module was pinned, and a new pin can change what is required. So each walk pins
 * by what the last one found, until one finds what it assumed. Only then does a failure count: an earlier one may
 * come from a commit that is not taken in the end.
 */
export async function resolveGraph(roots: Requirement[], steps: Steps): Promise<Graph> {
  const walks: Walk[] = [];
  for (;;) {
    const current = await walk(roots, steps, walks.at(-1)?.found);
    const repeated = walks.findIndex(({ found }) => differences(found, current.found).length === 0);
    walks.push(current);
    if (repeated < 0) continue;
    const cycle = walks.slice(repeated + 1);
    const failure = cycle.find((one) => one.failure)?.failure;
    if (failure) throw failure;
    if (cycle.length > 1) throw unsettled(cycle.flatMap(({ found }) => differences(found, current.found)));
    return current;
  }
}

async function walk(roots: Requirement[], steps: Steps, assumed: Demands | undefined): Promise<Walk> {
  const result: Walk = { packages: [], overruled: [], found: new Map() };
  const fail = (error: unknown, requirements: Requirement[]) => {
    if (!(error instanceof AgentpackError)) throw error;
    result.failure ??= withRequesters(error, requirements);
    return [];
  };

  for (let asked = roots; asked.length > 0; ) {
    const seen = result.found.size;
    for (const requirement of asked) addRequirement(result.found, requirement);
    const level = [...result.found].slice(seen).map(([module, found]) => assumed?.get(module) ?? found);
    const requirementsOn = (modules: string[]) => level.flat().filter(({ module }) => modules.includes(module));

    const outcomes = await Promise.allSettled(level.map((requirements) => steps.choose(requirements, !assumed)));
    const choices = outcomes.flatMap((outcome, index) =>
      outcome.status === "fulfilled" ? outcome.value : fail(outcome.reason, level[index] ?? []),
    );
    const loaded = await steps
      .load(choices.map(({ pin }) => pin))
      .catch((error) => fail(error, requirementsOn(error instanceof AgentpackError ? error.packages : [])));
    result.overruled.push(...choices.flatMap(({ overruled }) => overruled));
    result.packages.push(...loaded);
    asked = loaded.flatMap((resolved) => {
      try {
        return steps.requirementsOf(resolved);
      } catch (error) {
        return fail(error, requirementsOn([resolved.module]));
      }
    });
  }
  return result;
}

/** The modules on which the two have different requirements. */
function differences(a: Demands, b: Demands): string[] {
  const text = (demands: Demands, module: string) => JSON.stringify(demands.get(module));
  return unique([...a.keys(), ...b.keys()]).filter((module) => text(a, module) !== text(b, module));
}

/** The user may never have heard of the package that failed, so the error says who brought it in. */
function withRequesters(error: AgentpackError, requirements: Requirement[]): AgentpackError {
  const requesters = unique(requirements.filter(({ by }) => by).map(requesterOf));
  if (requesters.length === 0 || error.code === "DEPENDENCY_CONFLICT") return error;
  const details = { ...error.details, "required by": requesters.join(", ") };
  return new AgentpackError(error.code, error.message, { ...error, details, cause: error });
}

function unsettled(modules: string[]): AgentpackError {
  const message = `the requirements on ${unique(modules).join(", ")} never settle: each choice brings in one that undoes it`;
  return new AgentpackError("DEPENDENCY_CONFLICT", message, {
    hint: `Name a commit for one of them in ${MANIFEST_FILE}`,
  });
}
