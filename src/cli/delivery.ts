// The delivery report, for people and for scripts.
import { plural } from "../base/text.ts";
import { groupBy, unique } from "../base/values.ts";
import { KIND_NOUNS, KINDS } from "../model/items.ts";
import type { Delivery, Outcome } from "../model/plan.ts";
import { formatTable } from "./table.ts";

const OUTCOMES: Outcome[] = ["native", "converted", "degraded", "skipped"];
const NAMES_PER_LOSS = 6;

export function deliveryJson(report: Delivery[]) {
  return {
    items: report.map(({ deliveredAs, notes, losses, ...row }) => ({
      ...row,
      delivered_as: deliveredAs ?? null,
      notes,
    })),
  };
}

/** A table of agents against kinds, then each loss with its reason. */
export function describeDelivery(report: Delivery[]): string[] {
  const kinds = KINDS.filter((kind) => report.some((row) => row.kind === kind));
  const rows = [...groupBy(report, (row) => row.agent)].flatMap(([agent, own]) => {
    const cells = kinds.map((kind) => countOutcomes(own.filter((row) => row.kind === kind)));
    const height = Math.max(...cells.map((cell) => cell.length));
    return Array.from({ length: height }, (_, line) => [
      line === 0 ? agent : "",
      ...cells.map((cell) => cell[line] ?? ""),
    ]);
  });
  const losses = describeLosses(report);
  return [
    ...formatTable([["agent", ...kinds], ...rows]),
    "",
    ...(losses.length > 0 ? losses : ["Everything arrives."]),
  ];
}

/** A few lines on what the given packages bring, or all of them. */
export function summarizeDelivery({ report }: { report: Delivery[] }, modules?: string[]): string[] {
  const rows = report.filter((row) => !modules || modules.includes(row.package));
  const byAgent = [...groupBy(rows, (row) => row.agent)];
  const [first] = byAgent;
  if (!first) return ["There is nothing to deliver to an agent."];

  const contents = [...groupBy(first[1], (row) => row.kind)].map(([kind, own]) => plural(own.length, KIND_NOUNS[kind]));
  const verdicts = groupBy(byAgent, ([, own]) => countOutcomes(own.filter(isLoss)).join(", ") || "everything arrives");
  const lines = [...verdicts].map(([verdict, agents]) => `  ${agents.map(([agent]) => agent).join(", ")}: ${verdict}`);
  const next = `Next: \`agentpack ${first[0]}\`, or another agent${rows.some(isLoss) ? "; `agentpack status` explains each loss" : ""}.`;
  return [`Staged ${contents.join(", ")}`, ...lines, next];
}

function isLoss({ outcome }: Delivery): boolean {
  return outcome === "degraded" || outcome === "skipped";
}

function countOutcomes(rows: Delivery[]): string[] {
  return OUTCOMES.flatMap((outcome) => {
    const count = rows.filter((row) => row.outcome === outcome).length;
    return count > 0 ? [`${count} ${outcome}`] : [];
  });
}

/** Agents, and items of one package, that have the same loss share an entry. */
export function describeLosses(report: Delivery[]): string[] {
  const losses = report.flatMap((row) => row.losses.map((reason) => ({ ...row, reason })));
  const sameLoss = groupBy(losses, (loss) => JSON.stringify([loss.outcome, loss.kind, loss.package, loss.reason]));
  const entries = [...sameLoss.values()].flatMap((group) => {
    const [{ outcome, kind, package: module, reason }] = group;
    const byItems = groupBy(
      groupBy(group, ({ agent }) => agent),
      ([, own]) => listNames(own),
    );
    return [...byItems].map(([names, agents]) => ({
      heading: `${agents.map(([agent]) => agent).join(", ")}: ${outcome} ${KIND_NOUNS[kind]} ${names} (${module})`,
      reason,
    }));
  });
  return [...groupBy(entries, ({ heading }) => heading)].flatMap(([heading, own]) => [
    heading,
    ...own.map(({ reason }) => `  ${reason}`),
  ]);
}

function listNames(rows: Delivery[]): string {
  const names = unique(rows.map((row) => row.name));
  const more = names.length > NAMES_PER_LOSS ? ` and ${names.length - NAMES_PER_LOSS} more` : "";
  return names.slice(0, NAMES_PER_LOSS).join(", ") + more;
}
