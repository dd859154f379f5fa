import type { Command } from "commander";
import { findProject } from "../../ops/project.ts";
import { updatePackages } from "../../ops/update.ts";
import { examples } from "../help.ts";
import type { Action } from "../session.ts";

export function registerUpdate(program: Command, action: Action): void {
  program
    .command("update")
    .description("move pins that follow a branch, tag or range to what upstream has now, and sync")
    .argument("[package...]", "as given to `add`, or as `list` shows it; all packages if none is named")
    .option("--no-sync", "lock, but stage nothing")
    .addHelpText("after", examples("agentpack update", "agentpack update anthropics/skills/skills/pdf"))
    .action(
      action(async ({ context, options }, specs: string[], { sync }: { sync: boolean }) => {
        const changes = await updatePackages(context, findProject(context, options), specs, {
          sync,
          mode: options.mode,
        });
        if (changes.length === 0) context.reporter.info("No pin moved: each is the newest that its requirements allow");
      }),
    );
}
