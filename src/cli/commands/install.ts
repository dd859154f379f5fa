import { type Command, Option } from "commander";
import { usageError } from "../../base/errors.ts";
import type { InstallOptions } from "../../ops/install-plugin.ts";
import { examples } from "../help.ts";
import type { Action, Session } from "../session.ts";
import type { TemplateFlags } from "../settings.ts";

type Flags = InstallOptions & TemplateFlags & { from?: string };

const SCOPE = "user (the default), or project or local where the agent has them";

export function registerInstall(program: Command, action: Action): void {
  const forTemplates = (flags: string, description: string) => new Option(flags, description).conflicts("from");
  program
    .command("install")
    .description("apply the project's settings template to an agent, or install a built plugin in it")
    .argument("<agent>", "the agent to set up")
    .option("--scope <scope>", SCOPE)
    .addOption(forTemplates("--dry-run", "print the plan, and stop"))
    .addOption(forTemplates("--check", "write nothing; exit 1 if the settings have drifted").conflicts("dryRun"))
    .addOption(forTemplates("-y, --yes", "confirm the plan"))
    .addOption(forTemplates("--keep-extra", "keep extensions that the template does not list"))
    .addOption(forTemplates("--no-fetch", "write the settings without installing the extensions"))
    .addOption(forTemplates("--json", "print the differences from the template as JSON"))
    .option("--from <root>", "install the plugin in this folder, which `build` wrote")
    .option("--replace", "with --from, overwrite an earlier install with other content")
    .addHelpText(
      "after",
      examples(
        "agentpack install pi",
        "agentpack install claude --check",
        "agentpack install claude --from artifact --scope project",
      ),
    )
    .action(action(runInstall));

  program
    .command("uninstall")
    .description("remove a plugin that `install` put in an agent")
    .argument("<agent>", "the agent to remove it from")
    .argument("[plugin]", "the plugin's name")
    .option("--from <root>", "take the name from this built root")
    .option("--scope <scope>", SCOPE)
    .addHelpText("after", examples("agentpack uninstall cursor kit", "agentpack uninstall claude --from artifact"))
    .action(action(runUninstall));
}

async function runInstall(session: Session, agent: string, { from, ...flags }: Flags): Promise<number> {
  if (from === undefined) {
    if (flags.replace) throw usageError("--replace needs --from", "A template is applied again without it");
    return (await import("../settings.ts")).runTemplates(session, agent, flags);
  }
  const { installPlugin } = await import("../../ops/install-plugin.ts");
  installPlugin(session.context, agent, from, flags);
  return 0;
}

async function runUninstall({ context }: Session, agent: string, name: string | undefined, flags: Flags) {
  const plugin = name ? { name } : flags.from && { from: flags.from };
  if (!plugin || (name && flags.from)) {
    throw usageError(
      "`uninstall` needs either a plugin's name or --from",
      "To take a package out of this project, use `agentpack remove`",
    );
  }
  const { uninstallPlugin } = await import("../../ops/install-plugin.ts");
  uninstallPlugin(context, agent, plugin, flags);
}
