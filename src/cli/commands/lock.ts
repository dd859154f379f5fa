import type { Command } from "commander";
import { plural } from "../../base/text.ts";
import { lockPackages } from "../../ops/lock.ts";
import { findProject } from "../../project/find.ts";
import { examples } from "../help.ts";
import type { Action } from "../session.ts";

export function registerLock(program: Command, action: Action): void {
  program
    .command("lock")
    .description("update pack.lock to match agentpack.toml, without syncing")
    .option("--update", "also update every package and server to the newest version allowed")
    .option("--allow-unpinned-mcp", "record a server as unpinned if its registry cannot be reached")
    .addHelpText("after", examples("agentpack lock", "agentpack lock --update"))
    .action(
      action(async ({ context, options }, flags: { update?: boolean; allowUnpinnedMcp?: boolean }) => {
        const { lock, changes } = await lockPackages(context, findProject(context, options), flags);
        const servers = lock.servers.length > 0 ? ` and ${plural(lock.servers.length, "server")}` : "";
        const count = plural(lock.packages.length, "package") + servers;
        context.reporter.info(`Locked ${count}${changes.length === 0 ? "; no pin changed" : ""}`);
      }),
    );
}
