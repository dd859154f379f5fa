import type { Command } from "commander";
import { removePackages } from "../../ops/remove.ts";
import { findProject } from "../../project/find.ts";
import { examples } from "../help.ts";
import type { Action } from "../session.ts";

export function registerRemove(program: Command, action: Action): void {
  program
    .command("remove")
    .description("remove packages from agentpack.toml, its modes and the lock, and sync")
    .argument("<package...>", "as given to `add`, as `list` shows it, or by its name")
    .option("--no-sync", "update agentpack.toml and pack.lock, but do not sync")
    .addHelpText("after", examples("agentpack remove anthropics/skills/skills/pdf", "agentpack remove notes"))
    .action(
      action(async ({ context, options }, specs: string[], { sync }: { sync: boolean }) => {
        await removePackages(context, findProject(context, options), specs, { sync, mode: options.mode });
      }),
    );
}
