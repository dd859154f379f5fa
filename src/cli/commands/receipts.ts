import type { Command } from "commander";
import type { Difference } from "../../features/probe/compare.ts";
import { compare, exportSupport } from "../../ops/receipts.ts";
import { findProject } from "../../project/find.ts";
import { examples } from "../help.ts";
import type { Action, Session } from "../session.ts";
import { formatTable } from "../table.ts";

const RECEIPT = "a receipt's id or path, or `latest`";

export function registerReceipts(program: Command, action: Action): void {
  program
    .command("config")
    .description("compare what two probes saw")
    .command("compare")
    .description("list the differences between two receipts of `probe`")
    .argument("<a>", RECEIPT)
    .argument("<b>", RECEIPT)
    .option("--json", "print JSON")
    .addHelpText("after", examples("agentpack config compare teammate.json latest"))
    .action(action(runCompare));

  program
    .command("support")
    .description("summarise a probe for a bug report")
    .command("export")
    .description("write a summary of a receipt that holds no name, path or secret")
    .argument("<receipt>", RECEIPT)
    .requiredOption("--output <file>", "the file to write, which must not exist yet")
    .option("--json", "also print the summary")
    .addHelpText("after", examples("agentpack support export latest --output support.json"))
    .action(action(runExport));
}

function runCompare({ context, options, print, printJson }: Session, a: string, b: string, flags: { json?: boolean }) {
  const comparison = compare(context, () => findProject(context, options), a, b);
  if (flags.json) {
    printJson(comparison);
    return;
  }
  const rows = [...comparison.identities, ...comparison.coverage, ...comparison.properties].map(toRow);
  print(
    ...comparison.reasons.map((reason) => `Not comparable: ${reason}`),
    ...(rows.length > 0 ? formatTable([["", comparison.a, comparison.b], ...rows]) : ["No differences"]),
  );
}

function toRow({ name, a, b }: Difference): string[] {
  return [name, ...[a, b].map((value) => String(value ?? "-").replace(/^sha256[\w-]*:(\w{12})\w+$/, "$1"))];
}

function runExport(
  { context, options, printJson }: Session,
  receipt: string,
  flags: { output: string; json?: boolean },
) {
  const { file, summary } = exportSupport(context, () => findProject(context, options), receipt, flags.output);
  if (flags.json) printJson(summary);
  context.reporter.info(`Wrote ${file}. Nothing was uploaded; review it before you share it`);
}
