import type { Command } from "commander";
import { usageError } from "../../base/errors.ts";
import type { InstallOptions } from "../../ops/install-plugin.ts";
import { examples } from "../help.ts";
import type { Action, Session } from "../session.ts";

type Flags = InstallOptions & { from?: string };

const SCOPE = "user (the default), or project or local where the agent has them";

export function registerInstall(program: Command, action: Action): void {
  program
    .command("install")
    .description("install a built plugin in an agent, as its own plugin")
    .argument("<agent>", "the agent to install it in")
    .option("--from <root>", "the folder that `build` wrote")
    .option("--scope <scope>", SCOPE)
    .option("--replace", "overwrite an earlier install with other content")
    .addHelpText("after", examples("agentpack install claude --from artifact --scope project"))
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

async function runInstall({ context }: Session, agent: string, { from, ...options }: Flags) {
  if (from === undefined) {
    throw usageError(
      "`install` needs --from, the folder that `agentpack build` wrote",
      "To add a package to this project, use `agentpack add`",
    );
  }
  const { installPlugin } = await import("../../ops/install-plugin.ts");
  installPlugin(context, agent, from, options);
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
