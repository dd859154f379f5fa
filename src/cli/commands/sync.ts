import type { Command } from "commander";
import { findProject } from "../../ops/project.ts";
import { sync } from "../../ops/sync.ts";
import { summarizeDelivery } from "../delivery.ts";
import { examples } from "../help.ts";
import type { Action } from "../session.ts";

export function registerSync(program: Command, action: Action): void {
  program
    .command("sync")
    .description("fetch and verify what is locked, and stage it for every agent")
    .addHelpText("after", examples("agentpack sync", "agentpack sync --mode review"))
    .action(
      action(async ({ context, options }) => {
        const staged = await sync(context, findProject(context, options), options);
        for (const line of summarizeDelivery(staged)) context.reporter.info(line);
      }),
    );
}
