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
  const env = program
    .command("env")
    .description("manage environments: manifests and locks that are kept outside the checkout");
  const command = (name: string, description: string, ...lines: string[]) =>
    env
      .command(name)
      .description(description)
      .addHelpText("after", examples(...lines.map((line) => `agentpack env ${line}`)));

  command("init", "make an environment, empty or as a copy of a project", "init team", "init team --from .")
    .argument("[name]", "the environment's name")
    .option("--name <name>", "the same as the argument")
    .option("--dir <dir>", "create it in this new or empty folder, not in agentpack's home")
    .option("--from <dir>", "copy the manifest and lock of the project in this folder")
    .action(action(init));
  command("use", "make this checkout use an environment", "use team", "use ../team --project ~/shop")
    .alias("bind")
    .argument("<ref>", "a name, or a path with a slash")
    .option("--project <dir>", "the folder to bind (default: the workspace)")
    .action(action(use));
  command("unuse", "make this checkout stop using an environment", "unuse").action(action(unuse));
  command("list", "show the named environments", "list").action(
    action(({ context, print }) => {
      const environments = listEnvironments(context.home);
      print(...environments.map(({ name, dir }) => `${name}\t${dir}`));
      if (environments.length === 0)
        context.reporter.info("There are no environments\nNext: agentpack env init <name>");
    }),
  );
  command("status", "show which environment this checkout uses", "status").action(action(status));
  command(
    "export",
    "write the manifest and lock to a bundle file, for another machine",
    "export team.bundle --from team",
  )
    .argument("<file>", "the file to write, which must not exist yet")
    .option("--from <ref>", "the environment to export (default: the current project)")
    .action(action(exportBundle));
  command("import", "make an environment from a bundle", "import team.bundle")
    .argument("<file>", "the bundle")
    .option("--name <name>", "the environment's name (default: the bundle's file name)")
    .option("--dir <dir>", "create it in this new folder, not in agentpack's home")
    .action(action(importBundle));
  command("restore", "fetch and stage exactly what is locked", "restore --env team").action(action(restore));
}

async function init({ context }: Session, name: string | undefined, flags: Destination & { from?: string }) {
  if (name !== undefined && flags.name !== undefined && name !== flags.name) {
    throw usageError("the argument and --name give different names", "Give the name once");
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
