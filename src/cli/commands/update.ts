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
    .option("-y, --yes", "approve what the new versions run")
    .option("--no-sync", "lock, but stage nothing")
    .addHelpText("after", examples("agentpack update", "agentpack update anthropics/skills/skills/pdf"))
    .action(
      action(
        async ({ context, options, consent }, specs: string[], { sync, yes }: { sync: boolean; yes?: boolean }) => {
          const changes = await updatePackages(context, findProject(context, options), specs, {
            sync,
            consent: consent(yes),
            mode: options.mode,
          });
          if (changes.length === 0)
            context.reporter.info("No pin moved: each is the newest that its requirements allow");
        },
      ),
    );
}
