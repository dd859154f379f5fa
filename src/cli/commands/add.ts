import type { Command } from "commander";
import { originOf } from "../../model/lockfile.ts";
import { type AddedPackage, addPackages } from "../../ops/add.ts";
import { findProject } from "../../ops/project.ts";
import { describePin } from "../../resolve/resolve.ts";
import { summarizeDelivery } from "../delivery.ts";
import { examples } from "../help.ts";
import type { Action } from "../session.ts";

export function registerAdd(program: Command, action: Action): void {
  program
    .command("add")
    .description("add packages to agentpack.toml, lock them and sync")
    .argument("<package...>", "<owner>/<repo>[/<path>][@<ref>], a GitHub URL, or a folder such as ./notes")
    .option("--no-sync", "edit and lock, but stage nothing")
    .addHelpText(
      "after",
      examples(
        "agentpack add anthropics/claude-plugins-official/plugins/feature-dev",
        "agentpack add acme/kit@v1.2.0",
        "agentpack add https://github.com/anthropics/skills/tree/main/skills/pdf",
        "agentpack add ../notes",
      ),
    )
    .action(
      action(async ({ context, options }, specs: string[], { sync }: { sync: boolean }) => {
        const project = findProject(context, options, "any");
        const { added, staged } = await addPackages(context, project, specs, { sync, mode: options.mode });
        const modules = added.map(({ locked }) => locked.module);
        const summary = staged ? summarizeDelivery(staged, modules) : [];
        for (const line of [...added.map(describeAdded), ...summary]) context.reporter.info(line);
      }),
    );
}

function describeAdded({ locked, license, isNew }: AddedPackage): string {
  const origin =
    originOf(locked) === "path"
      ? `from the folder ${locked.url.slice("file:".length)}`
      : `at commit ${describePin(locked)}`;
  const terms = license ? `licence: ${license}` : "no licence declared";
  return `${isNew ? "Added" : "Using"} ${locked.kind} ${locked.module} ${origin}, ${terms}`;
}
