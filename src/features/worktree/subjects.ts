// Worktree commands are approved apart from hooks and servers: a launch runs none of them, so it does not show them.

import { sha256 } from "../../base/hash.ts";
import { groupBy } from "../../base/values.ts";
import type { Context } from "../../model/context.ts";
import type { Sources } from "../../pipeline/stage/inventory.ts";
import type { Subject } from "../../project/approval/subject.ts";
import { folderOf } from "../../project/approval/subjects.ts";
import { LABELS } from "./fields.ts";
import { packageSpecs, projectSpecs, type SpecSource } from "./sources.ts";
import { readSpec } from "./spec.ts";

/** One for each package with specs, and one for the project's, whatever the mode. */
export function worktreeSubjects(context: Context, sources: Sources): Subject[] {
  const { project, packages, overlay } = sources;
  const specs = [...packageSpecs(context, packages), ...projectSpecs(project.workspace)];
  return [...groupBy(specs, ({ origin }) => origin)].flatMap(([origin, own]) => {
    const [{ scope }] = own;
    const lines = own.flatMap(describeSpec);
    const content =
      scope === "overlay"
        ? [own.map(({ file, text }) => ({ origin, file, text })), overlay.parts.map(({ tree }) => tree.contentHash)]
        : packages.find(({ module }) => module === origin)?.tree.contentHash;
    const digest = sha256(JSON.stringify(["worktree", origin, content]));
    const folder = folderOf(sources, scope, origin);
    return lines.length > 0 ? [{ digest, scope, origin, lines, folder, stamps: [] }] : [];
  });
}

/** Every key but the labels, since a tool's native ones can hold commands too. */
function describeSpec(source: SpecSource): string[] {
  const { fields, overrides } = readSpec(source, []);
  const blocks = [["", fields] as const, ...[...overrides].map(([tool, block]) => [` for ${tool}`, block] as const)];
  return blocks.flatMap(([scope, block]) =>
    [...block]
      .filter(([key, value]) => value && !Object.hasOwn(LABELS, key))
      .flatMap(([key, value]) =>
        [value]
          .flat()
          .map((entry) => `worktree ${key}${scope}: ${typeof entry === "string" ? entry : JSON.stringify(entry)}`),
      ),
  );
}
