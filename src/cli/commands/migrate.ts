import type { Command } from "commander";
import { groupBy, unique } from "../../base/values.ts";
import { KIND_NOUNS } from "../../model/package/items.ts";
import { MANIFEST_FILE } from "../../model/project.ts";
import { type Migration, migrate } from "../../ops/migrate.ts";
import { findProject } from "../../project/find.ts";
import { examples } from "../help.ts";
import type { Action } from "../session.ts";
import { formatTable } from "../table.ts";

export function registerMigrate(program: Command, action: Action): void {
  program
    .command("migrate")
    .description("rename packaged items from agentpack:<name> to the names their authors gave them")
    .option("--dry-run", "show the old and new names, and change nothing")
    .addHelpText("after", examples("agentpack migrate --dry-run", "agentpack migrate"))
    .action(
      action(async ({ context, options, print }, { dryRun = false }: { dryRun?: boolean }) => {
        let ending: string[] = [];
        await migrate(context, findProject(context, options), dryRun, (migration) => {
          const lines = [...(migration.wasDone ? [] : describeNames(migration)), ...describeStale(migration)];
          if (lines.length > 0) print(...lines);
          ending = describeEnding(migration, dryRun);
        });
        for (const line of ending) context.reporter.info(line);
      }),
    );
}

function describeNames({ changes }: Migration): string[] {
  if (changes.length === 0) return ["No name changes."];
  const same = groupBy(changes, ({ item, before, after }) => `${item.kind} ${before} ${after}`);
  const rows = [...same.values()].map((group) => {
    const [{ item, before, after }] = group;
    return [KIND_NOUNS[item.kind], before, after, unique(group.map(({ agent }) => agent)).join(", ")];
  });
  return formatTable([["kind", "old name", "new name", "agents"], ...rows]);
}

function describeStale({ stale }: Migration): string[] {
  if (stale.length === 0) return [];
  return [
    "",
    "These settings use the old names. Change them yourself:",
    ...stale.map(({ file, rule, replacement }) => `  ${file}: ${rule}${replacement ? ` becomes ${replacement}` : ""}`),
  ];
}

function describeEnding({ wasDone, isEjected }: Migration, isDryRun: boolean): string[] {
  if (wasDone) return [`${MANIFEST_FILE} has naming = "native" already`];
  if (isDryRun) return ["Nothing was changed. Run `agentpack migrate` to take the new names"];
  return [
    `Set naming = "native" in ${MANIFEST_FILE}`,
    ...(isEjected ? ["Run `agentpack eject` to bring the ejected files up to date"] : []),
  ];
}
