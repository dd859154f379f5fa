// Says what may come next on a command line, from the command tree. It only reads.
import type { Command, Option } from "commander";
import { findAgentByName } from "../../agents/registry.ts";
import type { Context } from "../../model/context.ts";
import type { Places } from "../../project/find.ts";
import { namesFor, type Offer, type Slot } from "./names.ts";

/** Where the words so far have led. */
interface Position {
  command: Command;
  /** How many arguments the command has got. */
  count: number;
  /** A flag that still lacks its value. */
  open?: Option;
  /** The values of the global flags. */
  globals: Record<string, string>;
}

export function suggest(context: Context, program: Command, words: string[], current: string): Offer[] | "files" {
  if (words.includes("--")) return "files";
  const { command, count, open, globals } = follow(program, words);
  const valuesOf = (slot: Slot) => namesFor(context, globals as Places, slot, current);
  const [, flag = ""] = /^(--[^=]+)=/.exec(current) ?? [];
  const option = open ?? findOption(command, flag);
  const argument = command.registeredArguments.find(({ variadic }, index) => index === count || variadic);

  let offers: Offer[] | "files" = [];
  if (option) {
    const value = /[<[](.*?)\.*[>\]]/.exec(option.flags)?.[1] ?? "";
    const values = valuesOf({ command: pathOf(command), flag: option.long, value, choices: option.argChoices });
    offers = open || values === "files" ? values : values.map((offer) => ({ ...offer, word: `${flag}=${offer.word}` }));
  } else if (current.startsWith("-")) {
    offers = optionsOf(command).map(({ long, flags, description }) => ({ word: long ?? flags, description }));
  } else if (command.commands.length > 0) {
    const commands = count > 0 ? [] : command.createHelp().visibleCommands(command);
    offers = commands.map((inner) => ({ word: inner.name(), description: inner.description() }));
  } else if (argument) {
    offers = valuesOf({ command: pathOf(command), value: argument.name(), choices: argument.argChoices });
  }
  return offers === "files" ? offers : offers.filter(({ word }) => word.startsWith(current) && !/\p{Cc}/u.test(word));
}

function follow(program: Command, words: string[]): Position {
  const at: Position = { command: program, count: 0, globals: {} };
  const take = (option: Option, value: string) => {
    if (program.options.includes(option)) at.globals[option.attributeName()] = value;
    at.open = undefined;
  };
  for (const word of words) {
    const [flag = "", inline] = word.split(/=(.*)/s);
    const option = findOption(at.command, flag);
    const inner = at.command.commands.find((command) => [command.name(), ...command.aliases()].includes(word));
    if (at.open) take(at.open, word);
    else if (option?.required && inline !== undefined) take(option, inline);
    else if (option?.required) at.open = option;
    else if (inner && at.count === 0) at.command = inner;
    else if (!word.startsWith("-") && !(word === "help" && at.command.commands.length > 0)) at.count++;
  }
  return at;
}

function findOption(command: Command, flag: string): Option | undefined {
  return optionsOf(command).find(({ long, short }) => flag === long || flag === short);
}

/** Its own flags, and those of the commands above it that neither it nor its agent has taken. */
function optionsOf(command: Command): Option[] {
  const own = command.createHelp().visibleOptions(command);
  const agent = findAgentByName(pathOf(command));
  const taken = [...own.map(({ long }) => long), ...(agent?.commandLine.ownFlags ?? [])];
  return [...own, ...(command.parent ? optionsOf(command.parent) : []).filter(({ long }) => !taken.includes(long))];
}

function pathOf(command: Command): string {
  return command.parent ? `${pathOf(command.parent)} ${command.name()}`.trim() : "";
}
