// Agents give their list of skills a fixed room, and cut what does not fit without a word.
import type { SkillBudget } from "../../model/agent/agent.ts";
import type { BudgetUse, ItemResult } from "../../model/agent/plan.ts";

/** `limit` is the user's own setting, if they have one. Built-in skills and the user's own share the room. */
export function estimateBudget(
  agent: string,
  budget: SkillBudget,
  accounts: ItemResult[],
  limit?: number,
): BudgetUse | undefined {
  const sizes = accounts.flatMap(({ item, delivery, isTwin }) => {
    if (isTwin || delivery.outcome === "skipped" || !isListed(item) || !("description" in item)) return [];
    return (
      (delivery.deliveredAs ?? item.alias).length +
      Math.min(item.description.length, budget.longestDescription) +
      budget.overhead
    );
  });
  if (sizes.length === 0) return undefined;
  const characters = sizes.reduce((sum, size) => sum + size);
  const use = { agent, skills: sizes.length, characters, limit: limit ?? budget.limit, control: budget.control };
  const small = limit === undefined && characters <= use.limit ? budget.smallLimit : undefined;
  const room = small?.characters ?? use.limit;
  if (characters <= room) return use;
  const figure = (count: number) => count.toLocaleString("en-US");
  return {
    ...use,
    warning: `listing ${sizes.length} skills takes about ${figure(characters)} characters, over its budget of ${figure(room)}${small ? ` ${small.when}` : ""}, so ${budget.consequence}. Disable some in a mode, or raise ${budget.control}`,
  };
}

function isListed(item: ItemResult["item"]): boolean {
  if (item.kind === "skill") return item.implicit;
  return item.kind === "command"
    ? item.fields["disable-model-invocation"] !== true
    : item.kind === "rule" && item.activation === "model";
}
