// Chooses the program that runs a hook's command.
import { basename, join, resolve } from "node:path";
import { type Env, valueInAnyCase } from "../../base/env.ts";
import { findExecutable } from "../../base/executable.ts";
import { plainWords } from "../../base/shell.ts";
import type { Script } from "./table.ts";

export type Command = Pick<Script, "command" | "shell" | "powershell">;
export type Start = { program: string; args: string[] } | { lacks: "Git Bash" | "PowerShell" };
export type FindProgram = (command: string, env: Env, cwd: string) => string | undefined;

export const BASH_VARIABLE = "CLAUDE_CODE_GIT_BASH_PATH";
export const REMEDIES = {
  "Git Bash": `Install Git for Windows, or set ${BASH_VARIABLE} to its bash.exe`,
  PowerShell: "Put pwsh or powershell on PATH",
};

/** Node's pipes are sockets, so bash would take itself for a remote login and read `.bashrc`. */
const BASH_FLAGS = ["--norc", "-c"];
/** By itself, PowerShell turns every failure into status 1, and a hook blocks with 2. */
const KEEP_STATUS = "\nif (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1 }";
/** WSL's launcher, which would run the hook in another system with other paths. */
const WSL_BASH = /[\\/](?:System32|Sysnative|WindowsApps)[\\/]bash\.exe$/i;

export function startOf(script: Command, env: Env, cwd: string): Start {
  if (process.platform === "win32") return startOnWindows(script, env, cwd, findExecutable);
  if (script.shell === "powershell")
    return inPowerShell(findExecutable("pwsh", env, cwd) ?? "powershell", script.command);
  const bash = script.shell === "bash" && findExecutable("bash", env, cwd);
  return bash
    ? { program: bash, args: [...BASH_FLAGS, script.command] }
    : { program: "/bin/sh", args: ["-c", script.command] };
}

export function startOnWindows(
  { command, shell, powershell }: Command,
  env: Env,
  cwd: string,
  find: FindProgram,
): Start {
  const own = shell === "powershell" ? command : powershell;
  const pwsh = own && (find("pwsh", env, cwd) ?? find("powershell", env, cwd));
  if (pwsh) return inPowerShell(pwsh, own);
  if (shell === "powershell") return { lacks: "PowerShell" };

  const bash = findBash(env, cwd, find);
  const viaBash = bash && { program: bash, args: [...BASH_FLAGS, command] };
  // Git Bash would rewrite those of a list's arguments that look like paths.
  if (viaBash && shell !== "none") return viaBash;
  const [name = "", ...args] = plainWords(command, (variable) => valueInAnyCase(env, variable)) ?? [];
  const program = name && !isUnixName(name) && find(name, env, cwd);
  return program ? { program, args } : viaBash || { lacks: "Git Bash" };
}

/** Git for Windows puts only `git` on PATH, from `cmd` or from `mingw64/bin`. */
function findBash(env: Env, cwd: string, find: FindProgram): string | undefined {
  const value = (name: string) => valueInAnyCase(env, name);
  const git = find("git", env, cwd);
  const [machine, user] = [value("ProgramFiles"), value("LOCALAPPDATA")];
  const installs = [
    ...(git ? [resolve(git, "../.."), resolve(git, "../../..")] : []),
    ...(machine ? [join(machine, "Git")] : []),
    ...(user ? [join(user, "Programs", "Git")] : []),
  ];
  const candidates = [
    value(BASH_VARIABLE),
    ...installs.map((dir) => join(dir, "bin", "bash.exe")),
    ...(value("PATH") ?? "").split(";").map((dir) => dir && join(dir, "bash.exe")),
  ];
  return candidates.find((file) => file && !WSL_BASH.test(file) && find(file, env, cwd));
}

/** Windows has other programs of these names. */
function isUnixName(program: string): boolean {
  return /^(?:bash|find|sort|timeout)(?:\.exe)?$/i.test(basename(program));
}

function inPowerShell(program: string, command: string): Start {
  return { program, args: ["-NoProfile", "-NonInteractive", "-Command", command + KEEP_STATUS] };
}
