// The package's own files that a hook or a server names.
import { posix } from "node:path";
import { decodeText } from "../../base/text.ts";
import { unique } from "../../base/values.ts";
import type { Hook, ServerDefinition } from "../../model/package/items.ts";
import { fillRoots, ROOT_VARIABLES } from "../../model/package/roots.ts";
import { type File, find, findFile, readFile } from "./files.ts";
import type { Reading } from "./reading.ts";

const SCRIPT = /\.(?:[cm]?[jt]s|py|sh|rb|php|jar)$/;
const CONTAINER_RUNNER = /(?:^|[\\/])(?:docker|podman)(?:\.exe)?$/;
const IN_SHELL_LINE = new RegExp(
  String.raw`(?:\$\{?(?:${ROOT_VARIABLES.join("|")})(?::?-[^{}]*)?\}?"?|(?<=^|[\s"'])\.)/([^\s"';&|<>()\x60]+)`,
  "g",
);
const NEEDS = [
  ["env-file", /CLAUDE_ENV_FILE/],
  ["transcript", /transcript_path/],
] as const;

export function inspectHookScripts(reading: Reading, command: string): Pick<Hook, "needs" | "missingFile"> {
  const named = [...command.matchAll(IN_SHELL_LINE)].map(([whole, path = ""]) => ({
    path,
    isRooted: whole[0] === "$",
  }));
  const scripts = named.flatMap(({ path }) => findFile(reading.root, path) ?? []);
  // A launcher script gets the name of the real one as an argument.
  const words = unique(command.split(/[\s"']+/));
  const beside = unique(scripts.map(({ path }) => posix.dirname(path))).flatMap((folder) =>
    words.flatMap((word) => findFile(reading.root, posix.join(folder, word)) ?? []),
  );
  const text = [command, ...unique([...scripts, ...beside]).map((file) => textOf(reading, file))].join("\n");
  const needs = NEEDS.flatMap(([need, pattern]) => (pattern.test(text) ? need : []));
  const missing = named.find(({ path, isRooted }) => isRooted && SCRIPT.test(path) && isMissing(reading, path));
  return { ...(needs.length > 0 && { needs }), ...(missing && { missingFile: missing.path }) };
}

/** The program of a local server, if it is to come from the package and does not. */
export function missingProgram(reading: Reading, server: ServerDefinition): string | undefined {
  if (server.transport !== "stdio") return undefined;
  const rooted = (text: string) => fillRoots(text, { root: "\0", data: "/" });
  const cwd = server.cwd === undefined ? undefined : rooted(server.cwd).replace(/^\0/, ".");
  const isOnThisMachine = !CONTAINER_RUNNER.test(server.command);
  const pathOf = (word: string) => {
    if (word.startsWith("\0/")) return word.slice(2);
    return isOnThisMachine && cwd !== undefined && !/^[/$~]/.test(cwd) && /^[\w.]/.test(word)
      ? posix.join(cwd, word)
      : undefined;
  };
  const script = server.args.find((arg) => SCRIPT.test(arg) && !/[\s=]/.test(arg.replace(/.*\//, "")));
  const words = [...(server.command.includes("/") ? [server.command] : []), ...(script ? [script] : [])];
  return words.flatMap((word) => pathOf(rooted(word)) ?? []).find((path) => isMissing(reading, path));
}

function isMissing({ root }: Reading, path: string): boolean {
  return !/[$*?{]|^node_modules\//.test(path) && !find(root, path);
}

function textOf({ tree, limits }: Reading, file: File): string {
  return file.size <= limits.configBytes ? decodeText(readFile(tree, file)) : "";
}
