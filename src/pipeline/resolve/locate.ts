// From a spec to the folder that it names, by way of the mirror, the aliases and a repository's refs.

import { join, posix, resolve } from "node:path";
import { AgentpackError, usageError } from "../../base/errors.ts";
import type { Context } from "../../model/context.ts";
import { isCommit, isShortCommit, parseConstraint } from "../../model/manifest/constraint.ts";
import { below } from "../../model/source.ts";
import type { Store } from "../store/store.ts";
import { findAlias } from "./aliases.ts";
import { findRevision, refNotFound } from "./refs.ts";
import { innerFolder, type PageSpec, readingsOf, SPEC_FORMS, type Spec } from "./spec.ts";
import {
  describeWanted,
  fromRoot,
  isFolder,
  type ResolveContext,
  urlFromRoot,
  type WantedSource,
} from "./wanted-source.ts";

export interface Narrowing {
  subdir?: string;
  ref?: string;
}

export async function locateSpec(spec: Spec, narrowing: Narrowing, at: ResolveContext): Promise<WantedSource> {
  // A ref asks for the repository, as `@ref` does.
  const wanted = spec.type === "github" && narrowing.ref !== undefined ? { ...spec, shorthand: undefined } : spec;
  const target = narrow(await locate(wanted, at), narrowing);
  const dir = target.source.type === "path" ? resolve(at.root, target.source.dir) : undefined;
  if (dir === undefined || isFolder(dir)) return target;
  throw new AgentpackError("PATH_NOT_FOUND", `${dir} is not a folder`, {
    hint: "Name the folder that holds the skill or plugin",
  });
}

/** Where the mirror would keep what a spec names: as typed, or with owner and repository in lower case. */
export function mirrorFolders({ home }: Context, spec: Spec): string[] {
  const inMirror = (...path: string[]) => join(home.root, "local", ...path);
  if (spec.type === "name") return [inMirror(spec.name)];
  if (spec.type !== "github" || spec.shorthand === undefined) return [];
  return [inMirror(spec.shorthand), inMirror(spec.source.owner, spec.source.repo, spec.source.path)];
}

async function locate(spec: Spec, { context, root, store }: ResolveContext): Promise<WantedSource> {
  switch (spec.type) {
    case "tree":
    case "blob":
      return locatePage(spec, store);
    case "git":
      return { source: { type: "git", url: urlFromRoot(spec.url, context.cwd, root), path: "" } };
    case "path":
      return { source: { type: "path", dir: fromRoot(spec.path, context.cwd, root) } };
    case "github": {
      const direct = { source: spec.source, ref: spec.ref, shorthand: spec.shorthand };
      return (spec.shorthand && recall(context, spec, spec.shorthand, direct)) || direct;
    }
    case "name": {
      const known = recall(context, spec, spec.name);
      if (known) return known;
      const hint = isFolder(resolve(context.cwd, spec.name)) ? `For the folder, write ./${spec.name}` : SPEC_FORMS;
      throw new AgentpackError("UNKNOWN_PACKAGE", `no package is known as \`${spec.name}\``, { hint });
    }
  }
}

/** Looks `typed` up in the mirror and the aliases, and tells the user if it stands for something other than `plainly`. */
function recall(context: Context, spec: Spec, typed: string, plainly?: WantedSource): WantedSource | undefined {
  const dir = mirrorFolders(context, spec).find(isFolder);
  const known: WantedSource | undefined = dir ? { source: { type: "path", dir } } : findAlias(context, typed);
  if (!known || (plainly && describeWanted(known) === describeWanted(plainly))) return undefined;
  context.reporter.info(`\`${typed}\` stands for ${describeWanted(known)}${dir ? ", in the local mirror" : ""}`);
  return known;
}

function narrow(target: WantedSource, { subdir, ref }: Narrowing): WantedSource {
  const folder = innerFolder(subdir ?? "");
  if (folder === undefined) {
    throw usageError(`--subdir ${subdir} is not a folder inside the repository`, "Give a path such as plugins/kit");
  }
  if (ref !== undefined && (target.source.type === "path" || target.ref !== undefined || ref.trim() === "")) {
    const hint = "Give one branch, tag, commit or range, for a repository that is named without one";
    throw usageError(`--ref "${ref}" cannot be used with ${describeWanted(target)}`, hint);
  }
  const narrowed = ref === undefined ? target : { ...target, ref, isLiteral: false };
  return folder === ""
    ? narrowed
    : { ...narrowed, source: below(target.source, folder), shorthand: undefined, entry: undefined };
}

async function locatePage(spec: PageSpec, store: Store): Promise<WantedSource> {
  const { ref, source } = await chooseReading(spec, store, false);
  const target = { source, ref: ref === "HEAD" ? undefined : ref, isLiteral: true };
  if (spec.type === "tree") return target;
  const constraint = ref === "HEAD" || isCommit(ref) ? parseConstraint(ref) : ({ type: "ref", name: ref } as const);
  const { commit } = await findRevision(store, source, constraint, { fresh: false });
  const file = posix.join(source.path, ...spec.segments.slice(-1));
  return { ...target, source: { ...source, path: await store.packageRootAbove({ ...source, path: file }, commit) } };
}

async function chooseReading(spec: PageSpec, store: Store, fresh: boolean): Promise<ReturnType<typeof readingsOf>[0]> {
  const readings = readingsOf(spec);
  const [first] = readings;
  if (first && (first.ref === "HEAD" || isCommit(first.ref))) return first;
  const refs = await store.refs(spec.repository, { fresh });
  const named = readings.findLast(({ ref }) => refs.tags.has(ref) || refs.branches.has(ref));
  if (named) return named;
  if (first && isShortCommit(first.ref)) return first;
  if (!fresh) return chooseReading(spec, store, true);
  throw refNotFound(spec.repository, refs, { type: "ref", name: first?.ref ?? "" });
}
