import { resolve } from "node:path";
import type { Env } from "../../base/env.ts";
import type { Process } from "../../base/foreground.ts";
import { runProgramSync, startProgram } from "../../base/run-program.ts";
import { systemProgram } from "../../base/windows.ts";
import type { Output } from "./dialects/dialect.ts";
import { foreignVariables, HOOK_PROJECT, HOSTS } from "./hosts.ts";
import { type Command, REMEDIES, startOf } from "./interpreters.ts";
import type { Script } from "./table.ts";

const WINDOWS = process.platform === "win32";
/** In every dialect, this status before a tool stops the tool. */
export const BLOCKED = 2;
const TIMED_OUT = 124;
const NOT_STARTED = 127;
/** How long to wait for output once the script has ended. A child that it left running keeps the pipes open. */
const DRAIN_MS = 200;

export type Runnable = Command &
  Pick<Script, "cwd" | "host" | "env" | "options" | "timeoutSeconds" | "background" | "isGuard">;

interface Where {
  env: Env;
  projectDir: string;
}

const running = new Set<number | undefined>();

/** What to start for a script, or what it ends with where nothing can run it. A guard that cannot run has not agreed. */
export function processOf(script: Runnable, where: Where): Process | Output {
  const env = environmentOf(script, where.env, where.projectDir);
  const cwd = resolve(where.projectDir, script.cwd ?? ".");
  const start = startOf(script, env, cwd);
  if ("program" in start) return { executable: start.program, args: start.args, env, cwd };
  const subject = script.isGuard ? "The call is denied, since a hook that guards it" : "The hook";
  const stderr = `${subject} needs ${start.lacks}, which was not found. ${REMEDIES[start.lacks]}.`;
  return { exitCode: script.isGuard ? BLOCKED : NOT_STARTED, stdout: "", stderr };
}

export function runScript(script: Runnable, input: string, where: Where): Promise<Output> {
  const start = processOf(script, where);
  if ("exitCode" in start) return Promise.resolve(start);
  const printed = script.background ? "ignore" : "pipe";
  const child = startProgram(start.executable, start.args, {
    cwd: start.cwd,
    env: start.env,
    stdio: ["pipe", printed, printed],
    // A group of its own, so that a time-out ends its children too. Windows ends what is not detached when we end.
    detached: !WINDOWS || script.background,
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

export function environmentOf({ host, env, options = [] }: Runnable, inherited: Env, projectDir: string): Env {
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

function stop(pid: number | undefined): void {
  if (!pid) return;
  if (WINDOWS) runProgramSync(systemProgram("taskkill.exe"), ["/pid", String(pid), "/t", "/f"], { stdio: "ignore" });
  try {
    process.kill(WINDOWS ? pid : -pid, "SIGKILL");
  } catch {
    // It ended by itself just now.
  }
}
