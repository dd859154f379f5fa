import { unique } from "../base/values.ts";
import type { Context } from "../model/context.ts";
import type { Manifest } from "../model/manifest.ts";
import type { ManifestEdit } from "../model/manifest-edit.ts";
import type { Project } from "../model/project.ts";
import { findDeclared, notDeclared } from "../resolve/declare.ts";
import { parseSpec } from "../resolve/spec.ts";
import { withProject } from "./project.ts";
import { stageProject } from "./sync.ts";

export interface RemoveOptions {
  sync: boolean;
  mode?: string;
}

/** Removes all of the packages or none. */
export function removePackages(
  context: Context,
  project: Project,
  typed: string[],
  options: RemoveOptions,
): Promise<void> {
  const folders = { cwd: context.cwd, root: project.root };

  function edit({ dependencies, modes }: Manifest): ManifestEdit[] {
    const doomed = unique(
      typed.map((text) => {
        const found =
          dependencies.find(({ key }) => key === text) ?? findDeclared(parseSpec(text), dependencies, folders);
        if (!found) throw notDeclared(text, dependencies);
        return found;
      }),
    );
    const removed = doomed.map(({ module }) => module);
    return [...doomed.map(({ key }) => ({ table: ["dependencies"], key })), ...dropSelectors(modes, removed)];
  }

  return withProject(context, project, { edit, relock: true }, (state) => {
    if (options.sync) stageProject(context, state, options);
  });
}

function dropSelectors(modes: Manifest["modes"], modules: string[]): ManifestEdit[] {
  const isLeft = (selector: string) =>
    !modules.some((module) => selector === `package:${module}` || selector.startsWith(`package-path:${module}:`));
  return [...modes].flatMap(([name, mode]) =>
    (["enable", "disable"] as const)
      .filter((key) => !mode[key].every(isLeft))
      .map((key) => ({ table: ["modes", name], key, value: mode[key].filter(isLeft) })),
  );
}
