import type { Agent, Setup } from "../model/agent.ts";
import { ejectedName } from "../model/ejection.ts";
import type { Inventory, Placed, Plan, PlanSettings } from "../model/plan.ts";
import { OVERLAY } from "../model/selectors.ts";
import { createDraft } from "./draft.ts";
import { createLedger } from "./ledger.ts";

/** What `agent` gets from an inventory: files, launch arguments, and a report that accounts for every item. */
export function planFor(agent: Agent, inventory: Inventory, setup: Setup, settings: PlanSettings): Plan {
  const ledger = createLedger(agent.id);
  for (const { item, by, isIdentical } of inventory.displaced) {
    if (isIdentical) ledger.merge(item, by);
    else ledger.displace(item, by, `replaced by the one in ${by.package}`);
  }

  const items = inventory.items.filter((item) => {
    if (findsByItself(agent, item)) {
      ledger.deliver(item, "native", item.alias);
      ledger.note(item, `the agent reads it from ${OVERLAY}/ by itself`);
      return false;
    }
    const kinds = item.kind === "rule" ? [item.kind, `${item.activation}-rule`] : [item.kind];
    if (kinds.some((kind) => settings.ejectedItems?.includes(`${kind}:${ejectedName(item)}`))) {
      ledger.deliver(item, "native", item.alias);
      ledger.note(item, "the agent loads it from the ejected files");
      return false;
    }
    const isUsers = setup.taken[item.kind]?.some((name) => name.toLowerCase() === item.alias.toLowerCase());
    const lack = agent.lacks?.[item.kind];
    if (lack) ledger.skip(item, lack);
    else if (isUsers) ledger.displace(item, "own", `you have your own \`${item.alias}\`; rename that to get this one`);
    return !lack && !isUsers;
  });

  const { draft, files } = createDraft(items, {
    settings,
    ledger,
    naming: agent.naming,
    allServers: inventory.items.filter((item) => item.kind === "mcp"),
    takenSkills: setup.taken.skill ?? [],
    extensions: inventory.extensions?.flatMap((extension) => (extension.agent === agent.id ? extension.path : [])),
  });
  const launch = agent.plan(draft, setup);
  const accounts = ledger.accounts([...inventory.items, ...inventory.displaced.map(({ item }) => item)]);
  return { files, launch, accounts, report: accounts.map(({ delivery }) => delivery) };
}

function findsByItself({ readsInOverlay = [] }: Agent, { from, path }: Placed): boolean {
  return from.module === OVERLAY && !from.agent && readsInOverlay.some((entry) => `${path}/`.startsWith(`${entry}/`));
}
