// `node tools/db.js` and `npm run mcp` are one definition each, but another program in every repository.
import { readFileSync, statSync } from "node:fs";
import { isAbsolute, join, relative, resolve } from "node:path";
import { AgentpackError } from "../base/errors.ts";
import { listIfExists } from "../base/files.ts";
import { sha256 } from "../base/hash.ts";
import { parseJson } from "../base/json.ts";
import { isWithin } from "../base/paths.ts";
import { type Stamp, stampOf } from "../base/stamps.ts";
import { compareUtf8 } from "../base/text.ts";
import { asRecord, asString, unique } from "../base/values.ts";
import type { LocalServer } from "../model/items.ts";
import { PROJECT_VARIABLES } from "../model/roots.ts";
import { filesReadBy, programOf, runsPackageScripts } from "./runners.ts";

export interface ProjectCode {
  /** Each file or npm script that the command line leads to, with a digest. Paths start at the checkout's top. */
  digests: [name: string, digest: string][];
  /** It starts a program that looks into the project for more than that. */
  mayRunMore: boolean;
  stamps: Stamp[];
}

export interface Places {
  /** The checkout's top. Nothing outside of it is the project's. */
  top: string;
  /** The folders that the server may be started in. */
  starts: string[];
}

const CODE =
  /\.(?:[cm]?[jt]sx?|py|sh|bash|zsh|fish|rb|php|pl|ps1|bat|cmd|jar|go|rs|java|kts?|cs|csproj|dll|exe|exs?|lua|dart|swift|wasm)$/i;
/** A server may well write these, and each write would ask for approval again. */
const DATA =
  /\.(?:db|sqlite3?|duckdb|log|txt|md|csv|tsv|jsonl?|ndjson|ya?ml|toml|ini|xml|env|pid|sock|lock|pem|crt|key)$|(?:^|[\\/])\.env[\w.]*$/i;
const IMPLIED_ENDINGS = [".js", ".mjs", ".cjs", ".ts", ".tsx", ".py"];
const PROJECT_VARIABLE = new RegExp(
  String.raw`\$\{?(?:${[...PROJECT_VARIABLES, "PWD"].join("|")})\b(?::?-[^{}]*)?\}?`,
  "g",
);
const SEPARATORS = /[\s"'`;&|<>()=,:]+/;
const MOVES = /^(?:cd|-C|-w|--(?:prefix|cwd|dir|directory|project|workspace))$/;
const SUBCOMMAND = /^(?:run|run-script|exec|x|task|start|serve)$/;
/** Their `run` takes a published name. */
const LAUNCHERS = ["docker", "podman", "pipx", "uvx", "npx"];

/** `isLocked` if we start it from the lock's tree. */
export function findProjectCode(server: LocalServer, isLocked: boolean, places: Places): ProjectCode {
  const digests = new Map<string, string>();
  const stamps = new Map<string, Stamp>();
  const dirs = new Set(places.starts.map((start) => resolve(start, fill(server.cwd ?? ".", start))));

  function kindOf(path: string): "file" | "folder" | undefined {
    if (!isWithin(places.top, path)) return undefined;
    const stats = statOf(path);
    if (!stats?.isDirectory() && !stamps.has(path)) stamps.set(path, stampOf(path));
    return stats?.isFile() ? "file" : stats?.isDirectory() ? "folder" : undefined;
  }
  const nameOf = (path: string) => relative(places.top, path).replaceAll("\\", "/");

  function bindFile(path: string): boolean {
    if (kindOf(path) !== "file") return false;
    digests.set(nameOf(path), sha256(readFileSync(path)));
    return true;
  }

  /** What a runner is told to run: a file of any name, a module, or a folder of sources. */
  function bindOperand(word: string, dir: string): void {
    const spellings = /^\w+(?:\.\w+)+$/.test(word) ? [word, word.replaceAll(".", "/")] : [word];
    for (const path of spellings.map((spelling) => resolve(dir, spelling))) {
      for (const ending of ["", ...IMPLIED_ENDINGS]) bindFile(path + ending);
      if (kindOf(path) !== "folder") continue;
      stamps.set(path, stampOf(path));
      for (const { name } of listIfExists(path)) if (CODE.test(name)) bindFile(join(path, name));
    }
  }

  function bindPackageScripts(words: string[], dir: string): void {
    const file = join(dir, "package.json");
    const scripts = kindOf(file) === "file" ? scriptsIn(file) : {};
    for (const name of words.flatMap((word) => [`pre${word}`, word, `post${word}`])) {
      const [key, text] = [`${nameOf(file)}#${name}`, Object.hasOwn(scripts, name) && asString(scripts[name])];
      if (!text || digests.has(key)) continue;
      digests.set(key, sha256(text));
      bindLine([text], dir);
    }
  }

  function bindLine(parts: string[], start: string): void {
    // A part is a path as it stands, which may have spaces, or a piece of shell text.
    const pieces = parts.map((part) => fill(part, ".").split(SEPARATORS).filter(Boolean));
    const words = pieces.flat();
    const named = unique([...parts.map((part) => fill(part, ".")), ...quotedIn(parts), ...words]).filter(isPathLike);
    // `cd tools &&`, `--prefix tools` and their kin move the start.
    const moved = words.flatMap((word, index) => (MOVES.test(words[index - 1] ?? "") ? resolve(start, word) : []));
    for (const dir of unique([start, ...moved, ...(parts.some(namesProject) ? places.starts : [])])) {
      for (const word of named) if (!DATA.test(word) && (!isLocked || CODE.test(word))) bindFile(resolve(dir, word));
      for (const [index, word] of words.entries()) {
        const implied = isLocked ? undefined : filesReadBy(word);
        if (!implied) continue;
        for (const file of implied) bindFile(join(dir, file));
        const operand = operandAfter(words, index);
        if (operand && !LAUNCHERS.includes(programOf(word))) bindOperand(operand, dir);
      }
      if (!isLocked && words.some(runsPackageScripts)) bindPackageScripts(words, dir);
    }
  }

  for (const dir of dirs) {
    bindLine([server.command, ...server.args], dir);
    // Such as `NODE_OPTIONS=--require ./hook.js`.
    for (const word of Object.values(server.env).flatMap((value) => fill(value, ".").split(SEPARATORS)))
      if (CODE.test(word)) bindFile(resolve(dir, word));
  }
  return {
    digests: [...digests].sort(([a], [b]) => compareUtf8(a, b)),
    mayRunMore: !isLocked && looksIntoProject(server, places.top),
    stamps: [...stamps.values()],
  };
}

function looksIntoProject({ command, args }: LocalServer, top: string): boolean {
  const program = programOf(command);
  if (LAUNCHERS.includes(program)) return args[0] === "compose";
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
function operandAfter(words: string[], index: number): string | undefined {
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

function fill(text: string, project: string): string {
  return text.replace(PROJECT_VARIABLE, () => project);
}

function namesProject(text: string): boolean {
  return text.search(PROJECT_VARIABLE) >= 0;
}

function quotedIn(parts: string[]): string[] {
  return parts.flatMap((part) =>
    [...fill(part, ".").matchAll(/"([^"]+)"|'([^']+)'/g)].map(([quoted]) => quoted.slice(1, -1)),
  );
}

function isPathLike(word: string): boolean {
  return !word.startsWith("-") && word.length < 1024;
}

/** Too long a name, a loop of links or no permission: the server cannot read it either. */
function statOf(path: string) {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

function scriptsIn(file: string): Record<string, unknown> {
  try {
    return asRecord(asRecord(parseJson(readFileSync(file), file)).scripts);
  } catch (error) {
    if (error instanceof AgentpackError) return {};
    throw error;
  }
}
