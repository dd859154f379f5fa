import type { Agent } from "../model/agent.ts";
import type { Context } from "../model/context.ts";
import type { Delivery } from "../model/plan.ts";
import type { Project } from "../model/project.ts";
import { generationsFor } from "../stage/generation.ts";
import { withProject } from "./project.ts";
import { openStage } from "./sync.ts";

/** What each agent would get now. Nothing is staged, and no project file is written. */
export function status(context: Context, project: Project, agents: Agent[], mode?: string): Promise<Delivery[]> {
  return withProject(context, project, { write: false }, (state) => {
    const stage = openStage(context, state, mode);
    return generationsFor(stage, agents).flatMap(({ plan }) => plan().report);
  });
}
