// Between specs and the manifest: the line that `add` writes, and the one that `remove` means.
import { realpathSync, statSync } from "node:fs";
import { basename, dirname, join, posix, relative, resolve, sep } from "node:path";
import { AgentpackError } from "../base/errors.ts";
import { ifExists } from "../base/files.ts";
import { isCommit, isShortCommit, parseConstraint } from "../model/constraint.ts";
import type { Dependency } from "../model/manifest-dependency.ts";
import { type GithubName, githubModuleId } from "../model/module-id.ts";
import { MANIFEST_FILE } from "../model/project.ts";
import type { Store } from "../store/store.ts";
import { unsupported } from "./pin.ts";
import { findRevision, refNotFound } from "./refs.ts";
import { type PageSpec, readingsOf, SPEC_FORMS, type Spec } from "./spec.ts";

export interface Declaration {
  module: string;
  value: string | Record<string, string>;
}

/** Typed paths start at `cwd`, and the manifest's at `root`. */
export interface Folders {
  cwd: string;
  root: string;
}

export async function declare(spec: Spec, store: Store, folders: Folders): Promise<Declaration> {
  switch (spec.type) {
    case "github":
      return declareGithub(spec);
    case "tree":
    case "blob":
      return declarePage(spec, store);
    case "path":
      return declareFolder(spec.path, folders);
    case "git":
      throw unsupported(spec.url, "is a Git URL other than a page of github.com");
    case "name": {
      const hint = isFolder(resolve(folders.cwd, spec.name)) ? `For the folder, write ./${spec.name}` : SPEC_FORMS;
      throw new AgentpackError("UNKNOWN_PACKAGE", `no package is known as \`${spec.name}\``, { hint });
    }
  }
}

function declareGithub(name: GithubName): Declaration {
  return { module: githubModuleId(name), value: name.ref ?? {} };
}

async function declarePage(spec: PageSpec, store: Store): Promise<Declaration> {
  const { ref, source: shown, kind } = await chooseReading(spec, store, false);
  const constraint = kind ? { type: kind, name: ref } : parseConstraint(ref);
  const source = { ...shown };
  if (spec.type === "blob") {
    const { commit } = await findRevision(store, shown, constraint, { fresh: false });
    const file = posix.join(shown.path, ...spec.segments.slice(-1));
    source.path = await store.packageRootAbove({ ...shown, path: file }, commit);
  }
  // As a bare string, a name such as `1.x` would read as a range.
  if (kind && parseConstraint(ref).type !== "ref")
    return { module: githubModuleId({ source }), value: { [kind]: ref } };
  return declareGithub({ source, ref: constraint.type === "default" ? undefined : ref });
}

type Reading = ReturnType<typeof readingsOf>[number] & { kind?: "tag" | "branch" };

async function chooseReading(spec: PageSpec, store: Store, fresh: boolean): Promise<Reading> {
  const readings = readingsOf(spec);
  const [first] = readings;
  if (first && (first.ref === "HEAD" || isCommit(first.ref))) return first;
  const refs = await store.refs(spec.repository, { fresh });
  const named = readings.findLast(({ ref }) => refs.tags.has(ref) || refs.branches.has(ref));
  if (named) return { ...named, kind: refs.tags.has(named.ref) ? "tag" : "branch" };
  if (first && isShortCommit(first.ref)) return first;
  if (!fresh) return chooseReading(spec, store, true);
  throw refNotFound(spec.repository, refs, { type: "ref", name: first?.ref ?? "" });
}

function declareFolder(typed: string, { cwd, root }: Folders): Declaration {
  const dir = locate(cwd, typed);
  if (!isFolder(dir)) {
    throw new AgentpackError("PATH_NOT_FOUND", `${dir} is not a folder`, {
      hint: "Name the folder that holds the skill or plugin",
    });
  }
  return { module: basename(dir), value: { path: relative(root, dir).replaceAll(sep, "/") || "." } };
}

/** The dependency that a spec names. It works offline, and for a folder that is gone. */
export function findDeclared(spec: Spec, dependencies: Dependency[], { cwd, root }: Folders): Dependency | undefined {
  const byModule = (module: string) => dependencies.find((dependency) => dependency.module === module);
  switch (spec.type) {
    case "github":
      return byModule(githubModuleId(spec));
    case "tree":
    case "blob":
      return readingsOf(spec)
        .flatMap(({ source }) =>
          (spec.type === "blob" ? selfAndParents(source.path) : [source.path]).map((path) => ({ ...source, path })),
        )
        .sort((a, b) => b.path.length - a.path.length)
        .map((source) => byModule(githubModuleId({ source })))
        .find(Boolean);
    case "path":
      return dependencies.find(
        ({ source }) => source.type === "path" && isSameFolder(root, source.dir, resolve(cwd, spec.path)),
      );
    case "git":
      return dependencies.find(({ source }) => source.type === "git" && source.url === spec.url);
    case "name":
      return byModule(spec.name);
  }
}

export function notDeclared(typed: string, dependencies: Dependency[]): AgentpackError {
  const modules = dependencies.map(({ module }) => module);
  const similar = modules.find((module) => module.toLowerCase().endsWith(`/${typed.toLowerCase()}`));
  return new AgentpackError("NOT_A_DEPENDENCY", `\`${typed}\` is not in ${MANIFEST_FILE}`, {
    hint: similar ? `Did you mean ${similar}?` : "Run `agentpack list` to see the packages",
  });
}

export function isSameFolder(root: string, a: string, b: string): boolean {
  return locate(root, a) === locate(root, b);
}

/** Links above the folder are resolved, as in the project's root. Its own name stays as the user knows it. */
function locate(base: string, path: string): string {
  const full = resolve(base, path);
  return join(ifExists(() => realpathSync.native(dirname(full))) ?? dirname(full), basename(full));
}

function isFolder(path: string): boolean {
  return ifExists(() => statSync(path).isDirectory()) ?? false;
}

function selfAndParents(path: string): string[] {
  return path === "" ? [""] : [path, ...selfAndParents(path.slice(0, Math.max(0, path.lastIndexOf("/"))))];
}
