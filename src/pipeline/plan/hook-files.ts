// The files for agents that start a process for each hook.
import { shellLine } from "../../base/shell.ts";
import { groupBy } from "../../base/values.ts";
import { portableNodeLine } from "../../base/windows.ts";
import type { PlanBuilder } from "../../model/agent/plan.ts";
import { includeRuntime, runtimeCommand } from "./builder.ts";
import type { HookPlan, Route } from "./hooks.ts";

export interface HookEntry {
  event: string;
  matcher?: string;
  handler: Record<string, unknown>;
}

/** Stages the engine, built from the agent's `runtime/hook.ts`, and gives the shell line that runs it for a route. */
export function includeEngine(
  builder: PlanBuilder,
  agentId: string,
  { table, routes }: HookPlan,
  dir = "run",
): (route: Route) => string {
  if (routes.length > 0) {
    includeRuntime(builder, `${agentId}-hook.cjs`, `${dir}/hook.cjs`);
    builder.writeJson(`${dir}/hooks.json`, table);
  }
  return ({ event }) =>
    nodeLine(
      builder,
      runtimeCommand(builder, builder.path(`${dir}/hook.cjs`), [builder.path(`${dir}/hooks.json`), event]),
    );
}

/** The shape that Claude Code's `hooks.json` has, and that several other agents have taken over. */
export function nestHooks(entries: HookEntry[]): { hooks: Record<string, unknown[]> } {
  const events = [...groupBy(entries, (entry) => entry.event)];
  return {
    hooks: Object.fromEntries(
      events.map(([event, group]) => [event, group.map(({ matcher, handler }) => ({ matcher, hooks: [handler] }))]),
    ),
  };
}

/** The shell line for words that start Node. An ejected line is committed, so it suits every system. */
export function nodeLine({ ejection, windows }: PlanBuilder, words: string[]): string {
  return ejection || windows ? portableNodeLine(words.slice(1)) : shellLine(words);
}
