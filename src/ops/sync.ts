import { basename } from "node:path";
import { AGENTS } from "../agents/registry.ts";
import type { Context } from "../model/context.ts";
import type { Delivery } from "../model/plan.ts";
import type { Project } from "../model/project.ts";
import { DEFAULT_MODE } from "../model/selectors.ts";
import { type Applied, applyGeneration, applyTrees } from "../stage/apply.ts";
import { collectStaging } from "../stage/collect.ts";
import { type Stage, surveyFor } from "../stage/generation.ts";
import { takeInventory } from "../stage/inventory.ts";
import { layoutOf } from "../stage/layout.ts";
import { openLook } from "../stage/look.ts";
import { type ProjectState, withProject } from "./project.ts";

export interface Staged {
  stage: Stage;
  report: Delivery[];
}

export function sync(context: Context, project: Project, options: { mode?: string }): Promise<Staged> {
  return withProject(context, project, {}, (state) => stageProject(context, state, options));
}

/** Stages a mode for every agent, and clears away what it replaces. */
export function stageProject(context: Context, state: ProjectState, { mode }: { mode?: string }): Staged {
  const stage = openStage(context, state, mode);
  const options = { removesAdded: true };
  const look = openLook(context.env, state.project.workspace);
  const trees = applyTrees(stage, options);
  const generations = AGENTS.map((agent) => applyGeneration(stage, surveyFor(stage, agent, look), options));
  reportMended(context, [...trees, ...generations]);

  const current = generations.map(({ generation }) => basename(generation.dir));
  collectStaging(stage.layout, (name, facts) =>
    facts.mode === stage.inventory.mode ? current.includes(name) : state.manifest.modes.has(facts.mode),
  );
  return { stage, report: generations.flatMap(({ facts }) => facts.report) };
}

/** Reads the packages and applies the mode. It writes nothing. */
export function openStage(context: Context, state: ProjectState, mode = DEFAULT_MODE): Stage {
  const layout = layoutOf(context, state.project);
  const inventory = takeInventory(context, state, layout, mode);
  for (const warning of inventory.warnings) context.reporter.warn(warning);
  return { context, project: state.project, layout, inventory };
}

export function reportMended({ reporter }: Context, applied: Applied[]): void {
  for (const { path, state } of applied.flatMap(({ mended }) => mended)) {
    reporter.warn(
      state === "added"
        ? `removed a file that was added to staging: ${path}`
        : `restored a ${state} staged file: ${path}`,
    );
  }
}
