import { type Command, Option } from "commander";
import { AGENTS, findAgentByName } from "../../agents/registry.ts";
import { usageError } from "../../base/errors.ts";
import { shellLine } from "../../base/shell.ts";
import type { InstallOptions } from "../../ops/install-plugin.ts";
import { examples, exitCodes } from "../help.ts";
import type { Action, Session } from "../session.ts";
import type { TemplateFlags } from "../settings.ts";
import { runSync } from "./sync.ts";

type Flags = InstallOptions & TemplateFlags & { from?: string; frozen?: boolean };

const SCOPE = "user (the default), or project or local if the agent has that scope";
/** The flags of `install` that `sync` has too. All others need an agent. */
const SYNC_FLAGS = ["frozen", "dryRun"];

export function registerInstall(program: Command, action: Action): void {
  const forTemplates = (flags: string, description: string) => new Option(flags, description).conflicts("from");
  program
    .command("install")
    .description(
      "do what `sync` does; with an agent, apply the project's settings template to it or install a built plugin",
    )
    .argument("[agent]", "the agent to set up; leave it out to install the project's packages")
    .option("--frozen", "without an agent, fail if pack.lock would change")
    .option("--scope <scope>", SCOPE)
    .addOption(forTemplates("--dry-run", "show what would change, and write nothing"))
    .addOption(
      forTemplates("--check", "write nothing; exit 1 if the settings differ from the template").conflicts("dryRun"),
    )
    .addOption(forTemplates("-y, --yes", "apply the changes without asking"))
    .addOption(forTemplates("--keep-extra", "keep extensions that the template does not list"))
    .addOption(forTemplates("--no-fetch", "write the settings without installing the extensions"))
    .addOption(forTemplates("--json", "print the differences from the template as JSON"))
    .option("--from <root>", "install the plugin that `build` wrote to this folder")
    .option("--replace", "with --from, overwrite an earlier install whose content differs")
    .addHelpText(
      "after",
      examples(
        "agentpack install",
        "agentpack install --frozen",
        "agentpack install pi",
        "agentpack install claude --check",
        "agentpack install claude --from artifact --scope project",
      ),
    )
    .addHelpText(
      "after",
      exitCodes({
        1: "a failure; with --check, the settings differ",
        2: "bad usage; with --check, a file cannot be read",
      }),
    )
    .action(action(runInstall));

  program
    .command("uninstall")
    .description("remove a plugin that `install` put in an agent")
    .argument("<agent>", "the agent to remove it from")
    .argument("[plugin]", "the plugin's name")
    .option("--from <root>", "read the plugin's name from this build output")
    .option("--scope <scope>", SCOPE)
    .addHelpText("after", examples("agentpack uninstall cursor kit", "agentpack uninstall claude --from artifact"))
    .action(action(runUninstall));
}

function runInstall(session: Session, agent: string | undefined, flags: Flags, command: Command) {
  if (agent !== undefined) return installInAgent(session, agent, flags);
  const misplaced = command.options.find((option) => {
    const key = option.attributeName();
    return command.getOptionValueSource(key) === "cli" && !SYNC_FLAGS.includes(key);
  });
  if (misplaced) {
    throw usageError(
      `${misplaced.long} needs an agent`,
      `Run \`agentpack install <agent>\` with it, or leave out ${misplaced.long} to install the project's packages`,
    );
  }
  return runSync(session, { frozen: flags.frozen, dryRun: flags.dryRun });
}

async function installInAgent(session: Session, agent: string, { from, frozen, ...flags }: Flags): Promise<number> {
  if (from === undefined && !findAgentByName(agent)) {
    // The word may be a Git URL with a login, so only a plain name or path is repeated.
    const isPlain = !agent.includes(":");
    const add = isPlain ? shellLine(["agentpack", "add", agent]) : "agentpack add <package>";
    throw usageError(
      isPlain ? `there is no agent \`${agent}\`` : "`install` takes an agent, not a package",
      `To add a package, run \`${add}\`. The agents are ${AGENTS.map(({ id }) => id).join(", ")}`,
    );
  }
  if (frozen) throw usageError("--frozen cannot be used with an agent", "Run `agentpack install --frozen` by itself");
  if (from === undefined) {
    if (flags.replace)
      throw usageError("--replace needs --from", "To apply the settings template again, leave out --replace");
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
