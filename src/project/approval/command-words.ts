// What the words of a server's command line mean, without a look at any file.
import { isAbsolute } from "node:path";
import { isWithin } from "../../base/paths.ts";
import type { LocalServer } from "../../model/package/items.ts";
import { PROJECT_VARIABLES } from "../../model/package/roots.ts";
import { filesReadBy, programOf } from "./runners.ts";

const PROJECT_VARIABLE = new RegExp(
  String.raw`\$\{?(?:${[...PROJECT_VARIABLES, "PWD"].join("|")})\b(?::?-[^{}]*)?\}?`,
  "g",
);
export const SEPARATORS = /[\s"'`;&|<>()=,:]+/;
export const MOVES = /^(?:cd|-C|-w|--(?:prefix|cwd|dir|directory|project|workspace))$/;
export const PICKS_A_MEMBER = /^(?:workspace|-w|-F|--workspace|--filter)$/;
const SUBCOMMAND = /^(?:run|run-script|exec|x|task|start|serve)$/;
export const LOCAL_PATH = /^\.\.?(?:[\\/]|$)/;
export const TAKES_A_PACKAGE = /^(?:npx|uvx|-y|--(?:yes|from|spec|package|with|with-editable))$/;
/** The `run` subcommand of these programs takes the name of a published package. */
export const LAUNCHERS = ["docker", "podman", "pipx", "uvx", "npx"];

export function looksIntoProject({ command, args }: LocalServer, top: string): boolean {
  const program = programOf(command);
  if (LAUNCHERS.includes(program)) {
    const words = args.flatMap((arg) => fill(arg, ".").split(SEPARATORS));
    return (
      args[0] === "compose" || words.some((word) => LOCAL_PATH.test(word) || (isAbsolute(word) && isWithin(top, word)))
    );
  }
  if (!filesReadBy(command))
    return (
      (!isAbsolute(command) && /[\\/]/.test(command)) ||
      namesProject(command) ||
      args.some((arg) => SUBCOMMAND.test(arg))
    );
  const [script = ""] = args;
  return !isAbsolute(script) || isWithin(top, script);
}

/** The first word after a runner that is no flag, no flag's folder and no subcommand. */
export function operandAfter(words: string[], index: number): string | undefined {
  return words
    .slice(index + 1, index + 12)
    .find(
      (word, offset) =>
        !word.startsWith("-") &&
        !SUBCOMMAND.test(word) &&
        !MOVES.test(words[index + offset] ?? "") &&
        !/^--env-file/.test(words[index + offset] ?? ""),
    );
}

export function fill(text: string, project: string): string {
  return text.replace(PROJECT_VARIABLE, () => project);
}

export function namesProject(text: string): boolean {
  return text.search(PROJECT_VARIABLE) >= 0;
}

export function quotedIn(parts: string[]): string[] {
  return parts.flatMap((part) =>
    [...fill(part, ".").matchAll(/"([^"]+)"|'([^']+)'/g)].map(([quoted]) => quoted.slice(1, -1)),
  );
}

export function isPathLike(word: string): boolean {
  return !word.startsWith("-") && word.length < 1024;
}
