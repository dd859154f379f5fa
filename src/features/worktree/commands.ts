// A dev command, as tools take it: an argv, or a line for a shell.
import { shellLine, shellQuote } from "../../base/shell.ts";
import type { DevCommand } from "../../model/agent/worktree.ts";

/** Text that a shell takes as it stands: plain characters, or quotes around nothing that expands. */
const PIECE = String.raw`[^\s'"\\|&;<>()$\x60*?[\]{}~#!]|'[^']*'|"[^"\\$\x60]*"`;
const WORD = new RegExp(`(?:${PIECE})+`, "g");
const PLAIN_LINE = new RegExp(`^(?:${PIECE}|[ \t])*$`);
const SHELL_WORDS = `. : alias case cd command eval exec exit export for if read set source time trap ulimit umask unset
  until wait while`.split(/\s+/);

export function argvOf(command: DevCommand["command"]): string[] {
  return Array.isArray(command) ? command : (splitWords(command) ?? ["sh", "-c", command]);
}

/** The reverse of `argvOf`. */
export function commandOf(argv: string[]): DevCommand["command"] {
  const [program, flag, script] = argv;
  return program === "sh" && flag === "-c" && script && argv.length === 3 ? script : argv;
}

/** For a tool that has no place for `cwd`. */
export function lineOf({ command, cwd }: DevCommand): string {
  const line = Array.isArray(command) ? shellLine(command) : command;
  if (cwd === undefined) return line;
  const cd = `cd ${shellQuote(cwd.replace(/^-/, "./-"))}`;
  // With `&&`, a lone `&` would take the `cd` into the background, away from the commands after it.
  const needsOwnLine = !Array.isArray(command) && /\n|(?<![&<>])&(?![&>])|^\s*#/.test(line);
  return needsOwnLine ? `${cd} || exit 1\n${line}` : `${cd} && ${line}`;
}

/** The reverse of `lineOf`, where it is exact. */
export function splitLine(line: string): Pick<DevCommand, "command" | "cwd"> {
  const [, folder = "", command = ""] = /^cd (\w[\w./-]*|'\w[^']*') (?:&& |\|\| exit 1\n)(.+)$/s.exec(line) ?? [];
  const cwd = folder.replaceAll("'", "");
  const isExact = command && !cwd.includes("..") && lineOf({ name: "", command, cwd }) === line;
  return isExact ? { command, cwd } : { command: line };
}

/** `undefined` if only a shell can run it. */
function splitWords(command: string): string[] | undefined {
  const line = command.trim();
  if (line.includes("\n") || !PLAIN_LINE.test(line) || /^\w+=/.test(line)) return undefined;
  const words = (line.match(WORD) ?? []).map((word) => word.replace(/'([^']*)'|"([^"]*)"/g, "$1$2"));
  return SHELL_WORDS.includes(words[0] ?? "") ? undefined : words;
}
