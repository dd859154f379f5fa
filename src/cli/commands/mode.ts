import { Argument, type Command, Option } from "commander";
import { DEFAULT_MODE, findMode, type Mode, SELECTOR_FORMS } from "../../model/manifest/selectors.ts";
import { createMode, deleteMode, readModes, setBase, setSelectors } from "../../ops/modes.ts";
import { findProject } from "../../project/find.ts";
import { examples } from "../help.ts";
import { editModesOnScreen } from "../mode-editor.ts";
import type { Action } from "../session.ts";
import { formatTable } from "../table.ts";

const BASES = ["all", "none"];

export function registerMode(program: Command, action: Action): void {
  const command = program
    .command("mode")
    .description("show and edit modes: named subsets of the project's tooling")
    .addHelpText(
      "after",
      examples("agentpack mode create review", "agentpack mode disable review mcp:browser", "agentpack mode tui"),
    );
  registerReading(command, action);
  registerEditing(command, action);
  command
    .command("tui")
    .description("edit the modes in a full-screen editor")
    .argument("[mode]", "the mode to show first")
    .action(action((session, name?: string) => editModesOnScreen(session, name)));
}

function registerReading(command: Command, action: Action): void {
  command
    .command("list")
    .description("show each mode's base and how many selectors it has")
    .option("--json", "print JSON")
    .action(
      action(({ context, options, print, printJson }, flags: { json?: boolean }) => {
        const modes = [...readModes(context, findProject(context, options))].map(([name, mode]) => ({ name, ...mode }));
        const rows = modes.map(({ name, base, enable, disable }) => [
          name,
          base,
          `${enable.length}`,
          `${disable.length}`,
        ]);
        if (flags.json) printJson({ modes });
        else print(...formatTable([["mode", "base", "enable", "disable"], ...rows]));
      }),
    );
  command
    .command("show")
    .description("show a mode's base and selectors")
    .argument("[mode]", "the mode to show (default: the one given with --mode, or else `default`)")
    .option("--json", "print JSON")
    .action(
      action(({ context, options, print, printJson }, typed: string | undefined, flags: { json?: boolean }) => {
        const name = typed ?? options.mode ?? DEFAULT_MODE;
        const mode = findMode(readModes(context, findProject(context, options)), name);
        const rows = (["enable", "disable"] as const).flatMap((list) => mode[list].map((selector) => [list, selector]));
        if (flags.json) printJson({ name, ...mode });
        else print(...formatTable([["mode", name], ["base", mode.base], ...rows]));
      }),
    );
}

function registerEditing(command: Command, action: Action): void {
  command
    .command("create")
    .description("add a mode")
    .argument("<name>")
    .addOption(
      new Option("--base <base>", "whether items that no selector matches are on (all) or off (none)")
        .choices(BASES)
        .default("all"),
    )
    .action(
      action(async ({ context, options }, name: string, { base }: Pick<Mode, "base">) => {
        await createMode(context, findProject(context, options), name, base);
        context.reporter.info(`Created the mode ${name}, with base ${base}`);
      }),
    );
  command
    .command("delete")
    .description("remove a mode")
    .argument("<mode>")
    .action(
      action(async ({ context, options }, name: string) => {
        await deleteMode(context, findProject(context, options), name);
        context.reporter.info(`Deleted the mode ${name}`);
      }),
    );
  command
    .command("base")
    .description("set whether items that no selector matches are on (all) or off (none)")
    .argument("<mode>")
    .addArgument(new Argument("<base>").choices(BASES))
    .action(
      action(async ({ context, options }, name: string, base: Mode["base"]) => {
        await setBase(context, findProject(context, options), name, base);
        context.reporter.info(`${name}: base ${base}`);
      }),
    );
  for (const verdict of ["enable", "disable"] as const) {
    command
      .command(verdict)
      .description(`switch packages, paths or servers ${verdict === "enable" ? "on" : "off"} in a mode`)
      .argument("<mode>")
      .argument("<selector...>", SELECTOR_FORMS)
      .action(
        action(async ({ context, options }, name: string, typed: string[]) => {
          const selectors = await setSelectors(context, findProject(context, options), name, verdict, typed);
          for (const selector of selectors) context.reporter.info(`${name}: ${verdict} ${selector}`);
        }),
      );
  }
}
