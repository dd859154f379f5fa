import { resolve } from "node:path";
import type { Env } from "../../base/env.ts";
import { findExecutable } from "../../base/executable.ts";
import { startProgram } from "../../base/run-program.ts";
import type { Output } from "./dialects/dialect.ts";
import { foreignVariables, HOOK_PROJECT, HOSTS } from "./hosts.ts";
import type { Script } from "./table.ts";

const WINDOWS = process.platform === "win32";
/** Node's pipes are sockets, so bash would take itself for a remote login and read `.bashrc`. */
const BASH_FLAGS = ["--norc", "-c"];
const TIMED_OUT = 124;
const NOT_STARTED = 127;
/** How long to wait for output once the script has ended. A child that it left running keeps the pipes open. */
const DRAIN_MS = 200;

export type Runnable = Pick<
  Script,
  "command" | "shell" | "cwd" | "host" | "env" | "options" | "timeoutSeconds" | "background"
>;

const running = new Set<number | undefined>();

export function runScript(script: Runnable, input: string, where: { env: Env; projectDir: string }): Promise<Output> {
  const { projectDir } = where;
  const env = environmentOf(script, where.env, projectDir);
  const [shell, ...flags] = shellFor(script, env, projectDir);
  const printed = script.background ? "ignore" : "pipe";
  const child = startProgram(shell, [...flags, script.command], {
    cwd: resolve(projectDir, script.cwd ?? "."),
    env,
    stdio: ["pipe", printed, printed],
    // A group of its own, so that a time-out ends its children too.
    detached: !WINDOWS,
    windowsHide: true,
  });
  // A script need not read its input.
  child.stdin?.on("error", () => {}).end(input);

  if (script.background) {
    child.on("error", () => {}).unref();
    return Promise.resolve({ exitCode: 0, stdout: "", stderr: "" });
  }

  return new Promise((settle) => {
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout?.on("data", (chunk: Buffer) => stdout.push(chunk));
    child.stderr?.on("data", (chunk: Buffer) => stderr.push(chunk));

    running.add(child.pid);
    let timer = setTimeout(() => {
      stop(child.pid);
      finish(TIMED_OUT, `It took longer than ${script.timeoutSeconds} s.`);
    }, script.timeoutSeconds * 1000);

    function finish(exitCode: number, problem?: string): void {
      clearTimeout(timer);
      running.delete(child.pid);
      child.stdout?.destroy();
      child.stderr?.destroy();
      child.removeAllListeners("exit");
      settle({
        exitCode,
        stdout: Buffer.concat(stdout).toString(),
        stderr: problem ?? Buffer.concat(stderr).toString(),
      });
    }

    child.on("error", (error) => finish(NOT_STARTED, error.message));
    child.on("close", (code) => finish(code ?? 1));
    child.on("exit", (code) => {
      clearTimeout(timer);
      timer = setTimeout(() => finish(code ?? 1), DRAIN_MS);
    });
  });
}

/** Each script has a process group of its own, so a signal that ends us does not reach it. */
export function stopScripts(): void {
  for (const pid of running) stop(pid);
}

function environmentOf({ host, env, options = [] }: Runnable, inherited: Env, projectDir: string): Env {
  const foreign = foreignVariables(host);
  const { markers, project } = HOSTS[host];
  return {
    ...markers,
    ...Object.fromEntries(Object.entries(inherited).filter(([name]) => !foreign.includes(name))),
    ...Object.fromEntries([...project, HOOK_PROJECT].map((name) => [name, projectDir])),
    ...Object.fromEntries(
      options.map(([name, variable, fallback]) => [name, inherited[variable] || inherited[name] || fallback]),
    ),
    ...env,
  };
}

function shellFor({ shell }: Runnable, env: Env, cwd: string): [program: string, ...flags: string[]] {
  if (shell === "powershell") return [findExecutable("pwsh", env, cwd) ?? "powershell", "-NoProfile", "-Command"];
  if (WINDOWS) {
    // Git for Windows has a POSIX shell, but puts only `git` on PATH.
    const git = findExecutable("git", env, cwd);
    return [(git && findExecutable(resolve(git, "../../bin/bash.exe"), env, cwd)) ?? "bash", ...BASH_FLAGS];
  }
  const bash = shell === "bash" && findExecutable("bash", env, cwd);
  return bash ? [bash, ...BASH_FLAGS] : ["/bin/sh", "-c"];
}

function stop(pid: number | undefined): void {
  try {
    if (pid) process.kill(WINDOWS ? pid : -pid, "SIGKILL");
  } catch {
    // It ended by itself just now.
  }
}
