import type { Agent } from "../model/agent/agent.ts";
import type { BudgetUse, Delivery } from "../model/agent/plan.ts";
import type { Context } from "../model/context.ts";
import type { Project } from "../model/project.ts";
import { generationsFor } from "../pipeline/stage/generation.ts";
import { withLibraryState } from "../pipeline/stage/install-libraries.ts";
import { openLook } from "../pipeline/stage/look.ts";
import { type UnreadRow, unreadOf } from "../pipeline/stage/unread.ts";
import { staleRuleWarnings } from "../project/former-names.ts";
import { readProject } from "../project/transaction.ts";
import { openStage, warnOfPackages } from "./sync.ts";

export interface Status {
  report: Delivery[];
  budgets: BudgetUse[];
  unread: UnreadRow[];
  remarks: { agent: string; text: string }[];
  /** The manifest does not say how to name items, and has packages. */
  couldMigrate: boolean;
}

/** What each agent would get now. Nothing is staged, and no project file is written. */
export function status(context: Context, project: Project, agents: Agent[], mode?: string): Promise<Status> {
  return readProject(context, project).then((state) => {
    const stage = openStage(context, state, mode);
    warnOfPackages(stage, agents);
    const plans = generationsFor(stage, agents).map(({ survey, plan }) => ({ agent: survey.agent, ...plan() }));
    const look = openLook(context, project.workspace);
    for (const warning of agents.flatMap((agent) => staleRuleWarnings(stage, agent, look)))
      context.reporter.warn(warning);
    return {
      report: withLibraryState(
        stage,
        plans.flatMap(({ report }) => report),
      ),
      budgets: plans.flatMap(({ budget }) => budget ?? []),
      unread: unreadOf(stage, agents),
      remarks: plans.flatMap(({ agent, remarks }) => remarks.map((text) => ({ agent: agent.id, text }))),
      couldMigrate: state.manifest.lacksNaming && state.packages.length > 0,
    };
  });
}
