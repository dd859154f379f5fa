// Reading the command line of a program that fetches and runs a package, such as npx, uvx or docker.
import type { ServerDefinition } from "../../../model/package/items.ts";

export interface RunnerCall<Program> {
  program: Program;
  args: string[];
  /** The index of the first argument that is no flag, which usually names the package. */
  index: number;
}

/** `subcommands` gives, for each program, the words that must come first, as `dlx` does for pnpm. */
export function readRunnerCall<Program extends string>(
  definition: ServerDefinition,
  subcommands: Record<Program, string[]>,
  takesValue: (flag: string) => boolean,
): RunnerCall<Program> | undefined {
  if (definition.transport !== "stdio") return undefined;
  const { command, args } = definition;
  const program = command.toLowerCase().replace(/^.*[\\/]|\.(cmd|exe|bat)$/g, "") as Program;
  const words = Object.hasOwn(subcommands, program) ? subcommands[program] : undefined;
  if (!words?.every((word, index) => args[index] === word)) return undefined;
  return { program, args, index: firstPositional(args, words.length, takesValue) };
}

export function flagValue(args: string[], ...flags: string[]): string | undefined {
  const index = args.findIndex((arg) => flags.includes(arg.split("=")[0] ?? ""));
  return index < 0 ? undefined : (/=(.*)/s.exec(args[index] ?? "")?.[1] ?? args[index + 1] ?? "");
}

function firstPositional(args: string[], start: number, takesValue: (flag: string) => boolean): number {
  let index = start;
  for (let arg = args[index]; arg?.startsWith("-"); arg = args[index]) {
    if (arg === "--") return index + 1;
    index += !arg.includes("=") && takesValue(arg) ? 2 : 1;
  }
  return index;
}
