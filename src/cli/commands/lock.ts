import type { Command } from "commander";
import { plural } from "../../base/text.ts";
import { lockPackages } from "../../ops/lock.ts";
import { findProject } from "../../project/find.ts";
import { examples } from "../help.ts";
import type { Action } from "../session.ts";

export function registerLock(program: Command, action: Action): void {
  program
    .command("lock")
    .description("bring pack.lock in line with agentpack.toml, without staging")
    .option("--update", "also move every pin that follows a branch, tag or range, and the servers' versions and trees")
    .option("--allow-unpinned-mcp", "record a server as unpinned if its registry gives no answer")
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
