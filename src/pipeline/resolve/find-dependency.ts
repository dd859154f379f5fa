// Which line of the manifest a typed spec means, for `remove` and `update`.
import { AgentpackError } from "../../base/errors.ts";
import type { Context } from "../../model/context.ts";
import type { Dependency } from "../../model/manifest/dependency.ts";
import type { Manifest } from "../../model/manifest/manifest.ts";
import { MANIFEST_FILE, type Project } from "../../model/project.ts";
import { type Source, withoutCredentials } from "../../model/source.ts";
import { findAlias } from "./aliases.ts";
import { mirrorFolders } from "./locate.ts";
import { type PageSpec, parseSpec, readingsOf, type Spec } from "./spec.ts";
import { fromRoot, isSamePlace, isSameSource, urlFromRoot } from "./wanted-source.ts";

type Test = (dependency: Dependency) => boolean;

/** The dependency that the user means, or an error. It works offline, and for a folder that is gone. */
export function findDependency(context: Context, project: Project, manifest: Manifest, typed: string): Dependency {
  const { dependencies } = manifest;
  const exact = dependencies.find(({ key, module }) => key === typed || module === typed);
  if (exact) return exact;
  for (const test of testsFor(parseSpec(typed), context, project.root)) {
    const [found, ...others] = dependencies.filter(test);
    if (found && others.length > 0) throw ambiguous(typed, [found, ...others]);
    if (found) return found;
  }
  throw notDeclared(typed, dependencies);
}

/** The closest reading first. */
function testsFor(spec: Spec, context: Context, root: string): Test[] {
  const isAt = (source: Source): Test[] => [
    (dependency) => isSameSource(dependency.source, source, root),
    (dependency) => !source.plugin && isSamePlace(dependency.source, source, root),
  ];
  const recalled = (alias: string | undefined): Test[] => {
    const mirrored = mirrorFolders(context, spec).map((dir): Source => ({ type: "path", dir }));
    const known = alias === undefined ? undefined : findAlias(context, alias);
    return [...mirrored, ...(known ? [known.source] : [])].flatMap(isAt);
  };
  switch (spec.type) {
    case "github":
      return [...isAt(spec.source), ...recalled(spec.shorthand)];
    case "tree":
    case "blob":
      return foldersOf(spec).flatMap(isAt);
    case "path":
      return isAt({ type: "path", dir: fromRoot(spec.path, context.cwd, root) });
    case "git": {
      const repository: Source = { type: "git", url: urlFromRoot(spec.url, context.cwd, root), path: "" };
      const isInside: Test = ({ source }) =>
        source.type === "git" && isSamePlace({ ...source, path: "" }, repository, root);
      return [...isAt(repository), isInside];
    }
    case "name": {
      // The manifest is the same for the whole team, so it wins over this user's aliases.
      const isNamed: Test = ({ module }) => module.split(/[/#]/).at(-1)?.toLowerCase() === spec.name.toLowerCase();
      return [isNamed, ...recalled(spec.name)];
    }
  }
}

/** Every folder that a page could belong to, deepest first. */
function foldersOf(page: PageSpec): Source[] {
  return readingsOf(page)
    .flatMap(({ source }) =>
      (page.type === "blob" ? selfAndParents(source.path) : [source.path]).map((path) => ({ ...source, path })),
    )
    .sort((a, b) => b.path.length - a.path.length);
}

function selfAndParents(path: string): string[] {
  return path === "" ? [""] : [path, ...selfAndParents(path.slice(0, Math.max(0, path.lastIndexOf("/"))))];
}

function ambiguous(typed: string, candidates: Dependency[]): AgentpackError {
  return new AgentpackError(
    "AMBIGUOUS_DEPENDENCY",
    `\`${withoutCredentials(typed)}\` matches several packages in ${MANIFEST_FILE}`,
    {
      details: { packages: candidates.map(({ module }) => module).join(", ") },
      hint: "Repeat the command with one of these names",
    },
  );
}

function notDeclared(typed: string, dependencies: Dependency[]): AgentpackError {
  const part = `/${typed.toLowerCase()}/`;
  const similar = dependencies.find(({ module }) => `${module.toLowerCase()}/`.includes(part));
  return new AgentpackError("NOT_A_DEPENDENCY", `\`${withoutCredentials(typed)}\` is not in ${MANIFEST_FILE}`, {
    hint: similar ? `Did you mean ${similar.module}?` : "Run `agentpack list` to see the packages",
  });
}
