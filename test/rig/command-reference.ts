// Writes docs/reference/commands.md from the commander program, so that the page says what `--help` says.
import { COMMANDS } from "../../src/cli/commands/index.ts";
import { groupCommands } from "../../src/cli/help.ts";
import { createProgram } from "../../src/cli/run.ts";

const INTRODUCTION = `# Commands

<!-- Generated from src/cli. To renew it: npx vitest run test/unit/command-reference.test.ts --update -->

Every command, argument and flag. \`agentpack help <command>\` prints the same text. Data goes to standard output, and
messages go to standard error.

## Exit codes

These hold unless a command's section says otherwise. A command that starts an agent exits as the agent does.

| Code | Meaning |
| --- | --- |
| 0 | success |
| 1 | a failure, or a check found a difference |
| 2 | bad usage, such as an unknown flag or a missing argument |
| 130 | the choice of plugins was cancelled |`;

export function commandReference() {
  const ignore = () => {};
  const program = createProgram({ program: { version: "0" }, terminal: { stdout: ignore, stderr: ignore } }, []);
  for (const register of COMMANDS) register(program, () => ignore);
  groupCommands(program);
  const commands = subcommandsOf(program);
  const groups = [...new Set(commands.map((command) => command.helpGroup()))].map((heading) => ({
    title: heading.replace(/:$/, ""),
    members: commands.filter((command) => command.helpGroup() === heading),
  }));
  const link = (command) => `[\`${command.name()}\`](#agentpack-${command.name()})`;
  const blocks = [
    INTRODUCTION,
    "## Overview",
    table(
      ["Group", "Commands"],
      groups.map(({ title, members }) => [title, members.map(link).join(", ")]),
    ),
    "## Global flags",
    "These go before or after the name of a command.",
    table(["Flag", "Meaning"], flagRows(program)),
    ...groups.flatMap(({ title, members }) => [`## ${title}`, ...members.flatMap(describe)]),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

function describe(command) {
  const help = command.createHelp();
  const aliases = command.aliases().map(code).join(", ");
  const description = prose(command.description());
  const argumentRows = help
    .visibleArguments(command)
    .map((argument) => [code(argument.name()), prose(help.argumentDescription(argument))]);
  return [
    `${command.parent.parent ? "####" : "###"} ${pathOf(command)}`,
    `${description[0].toUpperCase()}${description.slice(1)}.${aliases && ` Also spelled ${aliases}.`}`,
    fence("text", [`${pathOf(command)} ${command.usage()}`]),
    table(["Argument", "Meaning"], argumentRows),
    table(
      ["Flag", "Meaning"],
      flagRows(command).filter(([flags]) => !flags.includes("--help")),
    ),
    ...closingBlocks(command),
    ...subcommandsOf(command).flatMap(describe),
  ];
}

/** What `addHelpText` puts after the help: notes, `examples` and `exitCodes`. */
function closingBlocks(command) {
  let text = "";
  command.emit("afterHelp", { command, write: (more) => (text += more) });
  return text
    .trim()
    .split("\n\n")
    .map((block) => {
      const [title, ...lines] = block.split("\n").map((line) => line.trim());
      if (title.startsWith("Example")) return fence("sh", lines);
      if (title !== "Exit codes:") return prose(block);
      return table(
        ["Exit code", "Meaning"],
        lines.map((line) => prose(line).split("  ")),
      );
    });
}

function flagRows(command) {
  const help = command.createHelp();
  return help
    .visibleOptions(command)
    .map((option) => [
      code(option.flags),
      prose(help.optionDescription(option)) + (option.mandatory ? " (required)" : ""),
    ]);
}

function table(heads, rows) {
  const line = (cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return rows.length > 0 ? [heads, heads.map(() => "---"), ...rows].map(line).join("\n") : "";
}

const subcommandsOf = (command) =>
  command
    .createHelp()
    .visibleCommands(command)
    .filter((inner) => command.commands.includes(inner));
const pathOf = (command) => (command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name());
const code = (text) => `\`${text}\``;
const fence = (language, lines) => [`\`\`\`${language}`, ...lines, "```"].join("\n");
/** Outside of code, Markdown would take `<name>` for a tag. */
const prose = (text) => text.replace(/`[^`]*`|</g, (match) => (match === "<" ? "\\<" : match));
