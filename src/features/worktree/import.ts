import { AgentpackError } from "../../base/errors.ts";
import { type ImportedFields, type NativeFile, PROJECT_SPECS, type WorktreeTool } from "../../model/agent/worktree.ts";
import { digestOf } from "../../project/owned/reconcile.ts";
import { withoutEmpty } from "./native-files.ts";
import { readGenerated } from "./record.ts";
import { reverse, specText } from "./reverse.ts";
import { projectSpecs, readProjectText } from "./sources.ts";
import { HAND_OWNED } from "./spec.ts";

export interface Imported {
  file: string;
  text: string;
  /** The tool's files that it was made from. */
  from: string[];
  notes: string[];
}

/** It writes nothing. */
export function importSpec(workspace: string, tool: WorktreeTool, known: WorktreeTool[]): Imported {
  const file = `${PROJECT_SPECS}/${tool.id}.yaml`;
  if (hasImportedSpec(workspace, tool)) {
    throw new AgentpackError("WORKTREE_SPEC_EXISTS", `${file} is there already, and import never overwrites a spec`, {
      hint: "Edit that spec, or rename it and import again",
    });
  }
  const found = handWrittenFiles(workspace, tool).map(({ file, text }) => ({ ...file, ...reverse(tool, file, text) }));
  if (found.length === 0) {
    const paths = tool.files.flatMap(({ path, read }) => (read ? [path] : [])).join(" or ");
    throw new AgentpackError(
      "WORKTREE_NOTHING_TO_IMPORT",
      `there is nothing to import: ${paths} is missing, or was written by agentpack`,
      {
        hint: `Write a spec in ${PROJECT_SPECS}/, then run \`agentpack worktree sync\``,
      },
    );
  }

  // A tool that was imported and synced has no files of its own any more, but still has its own commands.
  const hasRivals = known.some(
    (other) => other !== tool && (hasImportedSpec(workspace, other) || handWrittenFiles(workspace, other).length > 0),
  );
  const incomplete = found.filter(({ lost }) => lost.length > 0);
  const fields: ImportedFields = Object.assign({}, ...found.map((one) => withoutEmpty(one.fields)));
  const own = Object.assign({}, ...found.map((one) => one.fields.own), {
    [HAND_OWNED]: incomplete.map(({ path }) => path),
  });
  return {
    file,
    text: specText(tool, { targets: hasRivals ? [tool.id] : undefined, ...fields, own }),
    from: found.map(({ path }) => path),
    notes: incomplete.map(({ path, lost }) => `${path} stays hand-owned: a spec cannot carry ${lost.join(", ")}`),
  };
}

export function hasImportedSpec(workspace: string, { id }: WorktreeTool): boolean {
  return projectSpecs(workspace).some(({ file }) => file.replace(/\.ya?ml$/, "") === `${PROJECT_SPECS}/${id}`);
}

function handWrittenFiles(workspace: string, tool: WorktreeTool): { file: NativeFile; text: string }[] {
  const generated = readGenerated(workspace)[tool.id]?.files ?? [];
  return tool.files.flatMap((file) => {
    const text = file.read && readProjectText(workspace, file.path);
    if (text === undefined) return [];
    const digest = digestOf(Buffer.from(text));
    return generated.some(({ path, sha256 }) => path === file.path && sha256 === digest) ? [] : [{ file, text }];
  });
}
