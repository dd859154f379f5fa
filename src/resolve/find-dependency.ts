import type { Context } from "../model/context.ts";
import type { Manifest } from "../model/manifest.ts";
import type { Dependency } from "../model/manifest-dependency.ts";
import type { Project } from "../model/project.ts";
import { findDeclared, notDeclared } from "./declare.ts";
import { parseSpec } from "./spec.ts";

/** The dependency that the user means, or `NOT_A_DEPENDENCY`. It works offline, and for a folder that is gone. */
export function findDependency(context: Context, project: Project, manifest: Manifest, typed: string): Dependency {
  const { dependencies } = manifest;
  const found =
    dependencies.find(({ key }) => key === typed) ??
    findDeclared(parseSpec(typed), dependencies, { cwd: context.cwd, root: project.root });
  if (!found) throw notDeclared(typed, dependencies);
  return found;
}
