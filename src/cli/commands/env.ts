import { existsSync, rmSync } from "node:fs";
import type { Command } from "commander";
import { usageError } from "../../base/errors.ts";
import { shellQuote } from "../../base/shell.ts";
import { plural } from "../../base/text.ts";
import { createEnvironment, type Destination } from "../../ops/env/create.ts";
import { restoreEnvironment } from "../../ops/env/restore.ts";
import { exportEnvironment, importEnvironment } from "../../ops/env/transfer.ts";
import { bindingFile, listEnvironments, locateEnvironment, readBinding, writeBinding } from "../../project/bindings.ts";
import { findProject, findWorkspace, requireEnvironment } from "../../project/find.ts";
import { examples } from "../help.ts";
import type { Action, Session } from "../session.ts";

export function registerEnv(program: Command, action: Action): void {
  const env = program.command("env").description("keep a set-up outside the checkout, and move it between machines");
  const command = (name: string, description: string, ...lines: string[]) =>
    env
      .command(name)
      .description(description)
      .addHelpText("after", examples(...lines.map((line) => `agentpack env ${line}`)));

  command("init", "make an environment, empty or as a copy of a project", "init team", "init team --from .")
    .argument("[name]", "its name in the home")
    .option("--name <name>", "the same as the argument")
    .option("--dir <dir>", "put it in this missing or empty folder instead")
    .option("--from <dir>", "copy the definition of this project")
    .action(action(init));
  command("use", "bind the workspace to an environment", "use team", "use ../team --project ~/shop")
    .alias("bind")
    .argument("<ref>", "a name, or a path with a slash")
    .option("--project <dir>", "the folder to bind (default: the workspace)")
    .action(action(use));
  command("unuse", "remove the workspace's binding", "unuse").action(action(unuse));
  command("list", "show the named environments", "list").action(
    action(({ context, print }) => {
      const environments = listEnvironments(context.home);
      print(...environments.map(({ name, dir }) => `${name}\t${dir}`));
      if (environments.length === 0)
        context.reporter.info("There are no environments\nNext: agentpack env init <name>");
    }),
  );
  command("status", "show the workspace and what it is bound to", "status").action(action(status));
  command("export", "write the definition to a bundle", "export team.bundle --from team")
    .argument("<file>", "a file that does not exist yet")
    .option("--from <ref>", "the environment to export (default: the current definition)")
    .action(action(exportBundle));
  command("import", "make an environment from a bundle", "import team.bundle")
    .argument("<file>", "the bundle")
    .option("--name <name>", "its name in the home (default: the file's)")
    .option("--dir <dir>", "put it in this new folder instead")
    .action(action(importBundle));
  command("restore", "fetch and stage exactly what is locked", "restore --env team").action(action(restore));
}

async function init({ context }: Session, name: string | undefined, flags: Destination & { from?: string }) {
  if (name !== undefined && flags.name !== undefined && name !== flags.name) {
    throw usageError("the environment has two names", "Give the name once");
  }
  const made = await createEnvironment(context, { name: name ?? flags.name, dir: flags.dir }, flags.from);
  context.reporter.info(`Created ${made.dir}\nNext: agentpack env use ${shellQuote(made.name)}`);
}

function use({ context, options }: Session, ref: string, { project }: { project?: string }): void {
  const workspace = findWorkspace(context, { ...options, workspace: project ?? options.workspace });
  const environment = locateEnvironment(context, ref);
  writeBinding(context.home, workspace, { ...environment, dir: requireEnvironment(context, environment) });
  context.reporter.info(`${workspace} now uses ${environment.name}`);
}

function unuse({ context, options }: Session): void {
  const workspace = findWorkspace(context, options);
  const file = bindingFile(context.home, workspace);
  const wasBound = existsSync(file);
  rmSync(file, { force: true });
  context.reporter.info(wasBound ? `Removed the binding of ${workspace}` : `${workspace} has no binding`);
}

function status({ context, options, print }: Session): void {
  const workspace = findWorkspace(context, options);
  const bound = readBinding(context.home, workspace);
  const binding = bound ? { environment: bound.name, definition_root: bound.dir } : { binding: "(none)" };
  print(...Object.entries({ workspace, agentpack_home: context.home.root, ...binding }).map((row) => row.join("\t")));
}

async function exportBundle({ context, options }: Session, file: string, { from }: { from?: string }) {
  const { root } = findProject(context, from === undefined ? options : { env: from });
  await exportEnvironment(context, root, file);
  context.reporter.info(`Wrote ${file}`);
}

async function importBundle({ context }: Session, file: string, flags: Destination) {
  const { name, dir } = await importEnvironment(context, file, flags);
  context.reporter.info(`Created ${dir}\nNext: agentpack env use ${shellQuote(name)}`);
}

async function restore({ context, options }: Session) {
  const { stage } = await restoreEnvironment(context, findProject(context, options), options.mode);
  context.reporter.info(`Restored ${plural(stage.inventory.packages.length, "package")}`);
}
