import type { Command } from "commander";
import { AGENTS, ALL_AGENTS, findAgentByName, noLauncher } from "../../agents/registry.ts";
import { usageError } from "../../base/errors.ts";
import { mirrorExit } from "../../base/foreground.ts";
import { type AnyAgent, hasLauncher } from "../../model/agent/agent.ts";
import { launch } from "../../ops/launch.ts";
import { mayBecomeSession } from "../../pipeline/launch/gateway.ts";
import { parseLaunchLine } from "../../pipeline/launch/line.ts";
import { recordAddress } from "../../pipeline/launch/record.ts";
import { isPlainSubcommand } from "../../pipeline/launch/start.ts";
import { examples } from "../help.ts";
import { type Host, openSession } from "../session.ts";

/** Runs the line if it starts an agent. Commander never sees it, since most of its words are the agent's. */
export async function runLauncher(words: string[], host: Host): Promise<number | undefined> {
  const anyAgentsLine = parseLaunchLine(words);
  const agent = findAgentByName(anyAgentsLine?.command ?? "");
  const line = agent && parseLaunchLine(words, agent.commandLine.ownFlags);
  if (!anyAgentsLine || !agent || !line) return undefined;
  const { context, consent } = openSession(host, line.options);
  const address = recordAddress(context.home, context.program, context.cwd, anyAgentsLine);
  const launchHere = () => launch(context, agent, { line, address, consent: consent() });
  if (isPlainSubcommand(agent.commandLine, line) || !mayBecomeSession(context.home, context.env))
    return mirrorExit(await launchHere());
  const { launchAsSession } = await import("../../gateway/sessions/from-terminal.ts");
  const terminal = host.terminal.canAsk() ? host.terminal.screen() : undefined;
  return mirrorExit(await launchAsSession(context, agent, line, terminal, launchHere));
}

/** For the help, and for the lines that `runLauncher` could not make sense of. */
export function registerLaunchers(program: Command): void {
  for (const { id, title, aliases = [], commandLine } of AGENTS) {
    const notes = [
      "",
      `The arguments go to ${title} as they are, -h too. After \`--\`, so do agentpack's own flags.`,
      `${commandLine.variable} names the executable, if it is not \`${commandLine.executable}\` on PATH.`,
    ];
    program
      .command(id)
      .aliases(aliases)
      .helpGroup("Agents:")
      .description(`start ${title} with the project's packages`)
      .argument("[arguments...]")
      .allowUnknownOption()
      .addHelpText(
        "after",
        `${notes.join("\n")}\n${examples(`agentpack ${id}`, `agentpack --mode review ${id} --yolo`)}`,
      )
      .action(() => {
        throw usageError(`a flag before \`${id}\` is not agentpack's`, `Put the flags of ${title} after its name`);
      });
  }
  for (const agent of ALL_AGENTS) if (!hasLauncher(agent)) registerWithoutLauncher(program, agent);
}

/** Hidden from the list of commands, since it only says what to run instead. */
function registerWithoutLauncher(program: Command, agent: AnyAgent): void {
  const { id, title, aliases = [] } = agent;
  program
    .command(id, { hidden: true })
    .aliases(aliases)
    .description(`agentpack cannot start ${title}; \`eject\` writes the project files that ${title} reads`)
    .allowUnknownOption()
    .allowExcessArguments()
    .addHelpText("after", examples(`agentpack eject ${id}`, `agentpack status --agent ${id}`))
    .action(() => {
      throw noLauncher(agent);
    });
}
