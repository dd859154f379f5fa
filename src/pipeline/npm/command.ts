// Runs the user's own npm.
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Env } from "../../base/env.ts";
import { AgentpackError } from "../../base/errors.ts";
import { findExecutable } from "../../base/executable.ts";
import { removeTree } from "../../base/files.ts";
import { runProgram } from "../../base/run-program.ts";
import type { Context } from "../../model/context.ts";
import { withoutAllowScripts } from "./allow-scripts.ts";

export const NPM_FAILED = "NPM_FAILED";
const TIMEOUT_MS = 300_000;

/** A project of our own, so that npm reads no `.npmrc` and no package.json of a stranger's. */
export async function inScratchProject<T>(manifest: object, work: (dir: string) => Promise<T>): Promise<T> {
  const dir = mkdtempSync(join(tmpdir(), "agentpack-npm-"));
  try {
    writeFileSync(join(dir, "package.json"), JSON.stringify({ private: true, ...manifest }));
    return await work(dir);
  } finally {
    removeTree(dir);
  }
}

/** Whether `runNpm` failed with this code of npm's. */
export function failedWith(error: unknown, code: string): boolean {
  return error instanceof AgentpackError && error.code === NPM_FAILED && error.details?.npm === code;
}

/** Gives what npm printed. Of a failure it keeps only the code, since the rest may quote an address with a login. */
export async function runNpm(
  context: Context,
  args: string[],
  dir: string,
  { env = context.env, goodStatus = 0 }: { env?: Env; goodStatus?: number } = {},
): Promise<string> {
  const npm = findExecutable("npm", env, dir);
  if (!npm) throw new AgentpackError(NPM_FAILED, "npm is not on PATH");
  const line = [...args, "--global=false", "--no-update-notifier", "--logs-max=0"];
  const { status, stdout, stderr, timedOut, error } = await runProgram(npm, line, {
    cwd: dir,
    env: withoutAllowScripts(env),
    timeout: TIMEOUT_MS,
  });
  const named = / code (\w+)/.exec(stderr)?.[1];
  if (status === 0 || (status === goodStatus && !named)) return stdout;
  const code = timedOut ? "a time-out" : (named ?? `status ${status ?? error?.code}`);
  throw new AgentpackError(NPM_FAILED, `\`npm ${args[0]}\` failed with ${code}`, { details: { npm: code } });
}
