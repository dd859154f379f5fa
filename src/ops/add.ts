import { isDeepStrictEqual } from "node:util";
import { AgentpackError } from "../base/errors.ts";
import type { Context } from "../model/context.ts";
import { limitsFrom } from "../model/limits.ts";
import type { LockedPackage } from "../model/lockfile.ts";
import type { Dependency } from "../model/manifest-dependency.ts";
import type { ManifestEdit } from "../model/manifest-edit.ts";
import { MANIFEST_FILE, type Project } from "../model/project.ts";
import { readPackage } from "../packages/read.ts";
import { type Declaration, declare, type Folders, isSameFolder } from "../resolve/declare.ts";
import { parseSpec } from "../resolve/spec.ts";
import { type ProjectChange, withProject } from "./project.ts";
import { type Staged, stageProject } from "./sync.ts";

export interface AddOptions {
  sync: boolean;
  mode?: string;
}

export interface AddedPackage {
  locked: LockedPackage;
  license?: string;
  /** Whether the manifest had no such module before. */
  isNew: boolean;
}

/** Adds all of the packages or none. */
export function addPackages(
  context: Context,
  project: Project,
  typed: string[],
  options: AddOptions,
): Promise<{ added: AddedPackage[]; staged?: Staged }> {
  const specs = typed.map(parseSpec);
  const folders = { cwd: context.cwd, root: project.root };
  const isNew = new Map<string, boolean>();

  const edit: ProjectChange["edit"] = async ({ dependencies }, store) => {
    const declarations: Declaration[] = [];
    for (const spec of specs) declarations.push(await declare(spec, store, folders));
    refuseDisagreement(declarations);
    return declarations.flatMap((declaration) => {
      const existing = dependencies.find(({ module }) => module === declaration.module);
      isNew.set(declaration.module, !existing);
      return editFor(declaration, existing, folders) ?? [];
    });
  };

  return withProject(context, project, { edit, relock: true }, (state) => {
    const added = state.packages
      .filter(({ module }) => isNew.has(module))
      .map(({ module, locked, tree }): AddedPackage => {
        const { license } = readPackage(tree, module, limitsFrom(context.env));
        return { locked, license, isNew: isNew.get(module) === true };
      });
    return { added, staged: options.sync ? stageProject(context, state, options) : undefined };
  });
}

function editFor(
  { module, value }: Declaration,
  existing: Dependency | undefined,
  { root }: Folders,
): ManifestEdit | undefined {
  if (!existing) return { table: ["dependencies"], key: module, value };
  const path = typeof value === "string" ? undefined : value.path;
  const { source, key } = existing;
  if (path === undefined && source.type === "github") {
    // Naming no ref asks for the package, not for the end of the ref that the manifest has.
    return isDeepStrictEqual(value, {}) ? undefined : { table: ["dependencies"], key, value };
  }
  if (path !== undefined && source.type === "path" && isSameFolder(root, path, source.dir)) return undefined;
  throw new AgentpackError("NAME_TAKEN", `${MANIFEST_FILE} already has another package named \`${key}\``, {
    hint: `Run \`agentpack remove ${key}\` first, or add this one to ${MANIFEST_FILE} under another key`,
  });
}

function refuseDisagreement(declarations: Declaration[]): void {
  for (const { module, value } of declarations) {
    if (declarations.every((other) => other.module !== module || isDeepStrictEqual(other.value, value))) continue;
    throw new AgentpackError("NAME_TAKEN", `two different packages would both be \`${module}\``, {
      hint: "Add only one of them",
    });
  }
}
