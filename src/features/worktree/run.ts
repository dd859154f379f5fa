// Runs commands in a worktree. A tool's hook script keeps the same marker and lock, so the two never repeat each other.
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Checkout } from "../../base/checkouts.ts";
import { AgentpackError, hasCode } from "../../base/errors.ts";
import { findExecutable } from "../../base/executable.ts";
import { readIfExists } from "../../base/files.ts";
import { runInForeground } from "../../base/foreground.ts";
import { isRunning } from "../../base/processes.ts";
import { runProgramSync } from "../../base/run-program.ts";
import type { Context } from "../../model/context.ts";

const MARKER = "agentpack-setup-done";
const LOCK = "agentpack-setup-running";

export function isSetUp({ gitDir }: Checkout): boolean {
  return existsSync(join(gitDir, MARKER));
}

export function markSetUp({ gitDir }: Checkout, isDone: boolean): void {
  if (isDone) writeFileSync(join(gitDir, MARKER), "");
  else rmSync(join(gitDir, MARKER), { force: true });
}

/** The first failure ends the run, and becomes our exit code. */
export async function runCommands({ env, reporter }: Context, checkout: Checkout, commands: string[]): Promise<void> {
  const place = { cwd: checkout.root, env: { ...env, ROOT_WORKTREE_PATH: checkout.mainRoot } };
  // Set-up scripts lean on `source` and `pipefail`, which `sh` has on macOS and lacks on Debian.
  const executable = findExecutable("bash", env, checkout.root) ?? "/bin/sh";
  for (const command of commands) {
    reporter.info(`$ ${command.trim()}`);
    const { code, signal } =
      process.platform === "win32"
        ? { code: runProgramSync(command, [], { ...place, shell: true, stdio: "inherit" }).status, signal: null }
        : await runInForeground({ ...place, executable, args: ["-c", "--", command] });
    const exitCode = signal ? 128 + constants.signals[signal] : (code ?? 1);
    if (exitCode === 0) continue;
    throw new AgentpackError(
      "WORKTREE_COMMAND_FAILED",
      `\`${command.trim()}\` ended with ${signal ?? `exit code ${code}`}`,
      {
        exitCode,
        hint: "The commands after it were not run. Fix the cause, then run the command again",
      },
    );
  }
}

/** A file with a pid in it, since that is the one lock that `sh` can take too. */
export async function aloneIn<T>({ reporter }: Context, { gitDir }: Checkout, work: () => Promise<T>): Promise<T> {
  const lock = join(gitDir, LOCK);
  const holder = () => String(readIfExists(lock) ?? "").trim();
  for (let attempt = 0; !tryLock(lock); attempt++) {
    const seen = holder();
    if (attempt === 1) reporter.info("Waiting for another set-up of this worktree");
    await sleep(100);
    if (holder() === seen && !(Number(seen) > 0 && isRunning(Number(seen)))) rmSync(lock, { force: true });
  }
  return work().finally(() => rmSync(lock, { force: true }));
}

function tryLock(file: string): boolean {
  try {
    writeFileSync(file, `${process.pid}\n`, { flag: "wx" });
    return true;
  } catch (error) {
    if (hasCode(error, "EEXIST")) return false;
    throw error;
  }
}
