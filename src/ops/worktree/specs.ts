import { loadWorktreeTools } from "../../agents/registry.ts";
import { AgentpackError } from "../../base/errors.ts";
import type { Context } from "../../model/context.ts";
import type { Project } from "../../model/project.ts";
import { DEFAULT_MODE, findMode, selectionOf } from "../../model/selectors.ts";
import type { WorktreeFinding, WorktreeTool } from "../../model/worktree.ts";
import { describeFinding } from "../../worktree/lint.ts";
import { packageSpecs, projectSpecs } from "../../worktree/sources.ts";
import { readSpec, type Spec } from "../../worktree/spec.ts";
import { type ProjectState, withProject } from "../project.ts";

export interface Loaded {
  state: ProjectState;
  specs: Spec[];
  known: WorktreeTool[];
}

export async function loadSpecs(context: Context, project: Project, mode = DEFAULT_MODE): Promise<Loaded> {
  const known = await loadWorktreeTools();
  const ids = known.map(({ id }) => id);
  return withProject(context, project, { write: false }, (state) => {
    const selection = selectionOf(findMode(state.manifest.modes, mode));
    const sources = [...packageSpecs(context, state.packages, selection), ...projectSpecs(project.workspace)];
    return { state, known, specs: sources.map((source) => readSpec(source, ids)) };
  });
}

/** Gives the warnings. */
export function refuseErrors(findings: WorktreeFinding[]): WorktreeFinding[] {
  if (findings.every(({ severity }) => severity === "warning")) return findings;
  throw new AgentpackError(
    "WORKTREE_INVALID",
    ["the specs have errors", ...findings.map(describeFinding)].join("\n  "),
    {
      hint: "Correct them, then run the command again. Nothing was written or run",
    },
  );
}
