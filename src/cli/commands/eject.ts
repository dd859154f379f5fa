import { type Command, Option } from "commander";
import { ALL_AGENTS, requireAnyAgent } from "../../agents/registry.ts";
import { AgentpackError, usageError } from "../../base/errors.ts";
import { plural } from "../../base/text.ts";
import { checkEjection, eject, removeEjection } from "../../ops/eject.ts";
import { findProject } from "../../project/find.ts";
import { refuseIfStrict } from "../../project/strict.ts";
import { describeLosses } from "../delivery.ts";
import { examples } from "../help.ts";
import type { Action, Session } from "../session.ts";

interface Flags {
  check?: boolean;
  remove?: boolean;
  yes?: boolean;
}

const FILES_SHOWN = 30;

export function registerEject(program: Command, action: Action): void {
  const defaults = ALL_AGENTS.flatMap(({ id, ejection }) => (ejection.isDefault ? [id] : []));
  program
    .command("eject")
    .description("write the packages into the project's own files, for editors and cloud agents")
    .argument(
      "[agent...]",
      `any of ${ALL_AGENTS.map(({ id }) => id).join(", ")} (default: those of the last eject, else ${defaults.join(", ")})`,
    )
    .addOption(
      new Option("--check", "write nothing; exit 1 if the files are out of date or edited").conflicts("remove"),
    )
    .option("--remove", "remove everything that eject wrote")
    .option("-y, --yes", "approve the packages' hooks, servers and commands without asking")
    .addHelpText(
      "after",
      examples("agentpack eject", `agentpack eject ${defaults[0]} --mode review`, "agentpack eject --check"),
    )
    .action(action(runEject));
}

async function runEject({ context, options, consent }: Session, names: string[], flags: Flags): Promise<void> {
  const { info } = context.reporter;
  if (flags.remove && names.length > 0)
    throw usageError("--remove takes no agent names", "To drop one agent, eject again for the others");
  const settings = { agents: names.map(requireAnyAgent), mode: options.mode };
  const project = findProject(context, options, flags.remove ? "any" : "existing");
  if (!flags.check)
    refuseIfStrict(project, "eject", "Leave out --strict-external, or start the agent through agentpack");

  if (flags.remove) {
    const changed = await removeEjection(context, project);
    info(changed ? `Removed the ejected files; ${plural(changed.length, "file")} changed` : "Nothing is ejected");
  } else if (flags.check) {
    const { changed } = await checkEjection(context, project, settings);
    if (changed.length > 0) throw outOfDate(changed);
    info("The ejected files are current");
  } else {
    const { agents, report, changed } = await eject(context, project, settings, consent(flags.yes));
    const advice = agents.flatMap(({ id, ejection }) => (ejection.advice ? [`${id}: ${ejection.advice}`] : []));
    const result =
      changed.length > 0 ? `${plural(changed.length, "file")} changed. They can be committed` : "nothing changed";
    for (const line of [
      ...describeLosses(report),
      ...advice,
      `Ejected for ${agents.map(({ id }) => id).join(", ")}: ${result}`,
    ])
      info(line);
  }
}

function outOfDate(files: string[]): AgentpackError {
  const more = files.length > FILES_SHOWN ? [`and ${files.length - FILES_SHOWN} more`] : [];
  const message = ["the ejected files differ from what is locked", ...files.slice(0, FILES_SHOWN), ...more].join(
    "\n  ",
  );
  return new AgentpackError("EJECT_DRIFT", message, { hint: "Run `agentpack eject`, and commit the result" });
}
