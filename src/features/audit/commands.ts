// Commands that fetch their code when they run, where neither the lock nor an approval can cover it.

import { inlineShellCommands } from "../../model/package/inline-shell.ts";
import type { Item, LocalServer } from "../../model/package/items.ts";
import type { Observation } from "./findings.ts";
import type { Audited, Files } from "./places.ts";
import { stringsIn } from "./texts.ts";

const FETCH = String.raw`\b(?:curl|wget|iwr|irm|Invoke-WebRequest|Invoke-RestMethod|DownloadString)\b`;
const SHELL = "(?:ba|z|da|k|fi)?sh|pwsh|powershell|iex|Invoke-Expression";
const LANGUAGE = String.raw`python[\d.]*|node|perl|ruby|php`;
const WRAPPERS = String.raw`(?:(?:[\w/]*/)?(?:sudo|env)\s+(?:-\S+\s+|\w+=\S*\s+)*)*(?:[\w/]*/)?`;
const DOWNLOAD_AND_RUN = [
  // `| python -m json.tool` and `| node format.js` take the download as data.
  String.raw`${FETCH}(?:[^\n;]{0,2000}[^|\n;])?\|\s*${WRAPPERS}(?:(?:${SHELL})(?![\w.-])(?![ \t]+[\w"'$./{}]+\.sh)|(?:${LANGUAGE})(?:\s+-(?!\S)|[ \t]*(?:$|[;&|)"'])))`,
  String.raw`(?:\b(?:${SHELL}|${LANGUAGE}|eval|source)|(?:^|[\s;&])\.)\s+(?:-\w+\s+|<\s+)*["']?(?:[$<]\(|\x60)\s*${FETCH}`,
  String.raw`\b(?:iex|Invoke-Expression)\b[^\n;]{0,200}${FETCH}`,
];
const SAVED = String.raw`${FETCH}[^\n;]{0,2000}?(?:\s-\w*o|--output|-OutFile|>)\s*["']?(?:\./)?([^\s"';&]+)`;
const STARTED = String.raw`(?:\b(?:${SHELL}|${LANGUAGE}|source|chmod\s+\S*x)\s+["']?(?:\./)?|[;&\n][ \t]*\./)([^\s"';&]+)`;
const RUNNER = /\b(?:npx|bunx|uvx|(?:pnpm|yarn) dlx|pipx run)((?:[ \t]+-[\w-]+)*)[ \t]+["']?([@\w][^\s"';&|)]*)/g;
const SCRIPT = /\.(sh|bash|zsh|ps1)$/;

export function checkCommands(audited: Audited, files: Files): Observation[] {
  const commands = audited.content.items.flatMap((item) => commandsOf(item).map((command) => ({ item, command })));
  const direct = commands.flatMap(({ item, command }) => {
    const label = `${item.kind === "mcp" ? "server" : item.kind} ${item.name}`;
    // A command may hold a credential, so the report only points at it.
    const place = () => files.find(item.path, ...("body" in item ? [] : [item.name]), command);
    const found: Observation[] = [];
    if (findDownloadAndRun(command) >= 0) {
      found.push({ code: "DOWNLOAD_AND_RUN", message: `${label} downloads code and runs it`, location: place() });
    }
    if (item.kind !== "mcp" && runsUnpinnedTool(command)) {
      found.push({ code: "UNPINNED_TOOL", message: `${label} runs a package at no exact version`, location: place() });
    }
    return found;
  });
  const scripts = audited.source.entries.filter(
    ({ type, path }) => type === "file" && SCRIPT.test(path) && commands.some(({ command }) => command.includes(path)),
  );
  return [...direct, ...scripts.flatMap(({ path }) => checkScript(path, files))];
}

/** The offset of a download whose result is run, or -1. */
export function findDownloadAndRun(script: string): number {
  const joined = script.replace(/\\\r?\n/g, (continuation) => " ".repeat(continuation.length));
  const matches = (pattern: string) => [...joined.matchAll(new RegExp(pattern, "gim"))];
  const started = new Map(matches(STARTED).map(({ 1: file, index }) => [file, index]));
  const savedThenRun = matches(SAVED).filter(({ 1: file, index }) => (started.get(file) ?? -1) > index);
  return [...DOWNLOAD_AND_RUN.flatMap(matches), ...savedThenRun][0]?.index ?? -1;
}

export function lineOfProgram({ command, args }: Pick<LocalServer, "command" | "args">): string {
  return [command, ...args].join(" ");
}

function commandsOf(item: Item): string[] {
  if (item.kind === "hook") return stringsIn([item.command, item.handler.powershell]);
  if (item.kind === "lsp") return [lineOfProgram(item)];
  if (item.kind === "mcp") return item.definition.transport === "stdio" ? [lineOfProgram(item.definition)] : [];
  const texts = [item, ...(item.kind === "skill" ? item.innerSkills : [])];
  return texts.flatMap(({ body, fields }) => [...inlineShellCommands(body), ...stringsIn(fields.hooks)]);
}

function runsUnpinnedTool(command: string): boolean {
  return [...command.matchAll(RUNNER)].some(
    ([, flags = "", spec = ""]) => !/--(no|no-install|offline)(?!\S)/.test(flags) && !/(@|==)\d+\.\d+\.\d/.test(spec),
  );
}

/** Only a warning: without running the script, a line that it prints as advice looks much like one that it runs. */
function checkScript(path: string, files: Files): Observation[] {
  const text = files.textOf(path).replace(/^[ \t]*#.*/gm, "");
  const offset = findDownloadAndRun(text);
  if (offset < 0) return [];
  const place = files.placeOf(path, { line: text.slice(0, offset).split("\n").length });
  const message = "a script that is started without asking seems to download code and run it";
  return [{ code: "DOWNLOAD_AND_RUN", severity: "warning", message, location: place }];
}
