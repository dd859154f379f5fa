// Windows may lack the shell that a hook needs. The user should hear of it before the hook's first event.
import { listSome } from "../../base/text.ts";
import { groupBy, unique } from "../../base/values.ts";
import type { Placed } from "../../model/agent/placed.ts";
import type { ItemResult, PlanBuilder } from "../../model/agent/plan.ts";
import type { Hook } from "../../model/package/items.ts";
import { REMEDIES } from "../../runtime/hooks/interpreters.ts";
import { runnableOf } from "./hook-command.ts";

export function hookKey({ from, handler }: Placed<Hook>): string {
  return JSON.stringify([from.module, handler]);
}

/** Degrades those of the delivered hooks that cannot run, and gives the warnings for each launch. */
export function reportUnrunnableHooks(builder: PlanBuilder, accountsOf: (items: Placed[]) => ItemResult[]): string[] {
  if (!builder.windows) return [];
  const { unrunnable } = builder.windows;
  const found = accountsOf(builder.items.hook).flatMap(({ item: hook, delivery, isTwin }) => {
    if (hook.kind !== "hook" || isTwin || delivery.outcome === "skipped") return [];
    const lacks = unrunnable[hookKey(hook)];
    return lacks ? { hook, lacks, isGuard: runnableOf(hook).isGuard } : [];
  });
  for (const { hook, lacks, isGuard } of found) {
    const effect = isGuard ? "every call that it guards is denied" : "it does not run";
    builder.degrade(hook, `it needs ${lacks}, which was not found, so ${effect}. ${REMEDIES[lacks]}`);
  }
  return [...groupBy(found, ({ lacks }) => lacks)].map(([lacks, group]) => {
    const packages = listSome(unique(group.map(({ hook }) => `\`${hook.from.name}\``)));
    const effect = group.some(({ isGuard }) => isGuard) ? ", and the tool calls that they guard are denied" : "";
    return `${lacks} was not found, so some hooks of ${packages} cannot run${effect}. ${REMEDIES[lacks]}`;
  });
}
