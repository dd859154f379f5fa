import type { Command } from "commander";
import { collectGarbage } from "../../ops/gc.ts";
import { examples } from "../help.ts";
import type { Action } from "../session.ts";

export function registerGc(program: Command, action: Action): void {
  program
    .command("gc")
    .description("delete cached and staged files that no known project or running agent uses")
    .option("--dry-run", "list those files, and delete nothing")
    .addHelpText("after", examples("agentpack gc --dry-run", "agentpack gc"))
    .action(
      action(async ({ context, print }, { dryRun = false }: { dryRun?: boolean }) => {
        const freed = await collectGarbage(context, { dryRun });
        if (dryRun) print(...freed.map(({ path }) => path));
        const megabytes = (freed.reduce((sum, { bytes }) => sum + bytes, 0) / 1e6).toFixed(1);
        const entries = `${freed.length} ${freed.length === 1 ? "entry" : "entries"}`;
        context.reporter.info(
          freed.length === 0 ? "Nothing to free" : `${dryRun ? "Would free" : "Freed"} ${megabytes} MB in ${entries}`,
        );
      }),
    );
}
