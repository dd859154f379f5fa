import type { Env } from "../../base/env.ts";
import { findExecutable } from "../../base/executable.ts";
import { runProgram } from "../../base/run-program.ts";
import type { Context } from "../../model/context.ts";

const GH_TIMEOUT_MS = 5000;
const answers = new WeakMap<Env, Promise<string | undefined>>();

/** `GITHUB_TOKEN`, else `GH_TOKEN`, else what `gh` is signed in with. `gh` is asked once. */
export function githubToken(context: Context): Promise<string | undefined> {
  const { env } = context;
  const named = env.GITHUB_TOKEN?.trim() || env.GH_TOKEN?.trim();
  const answer = answers.get(env) ?? (named ? Promise.resolve(named) : askGh(context));
  answers.set(env, answer);
  return answer;
}

async function askGh({ env, cwd }: Context): Promise<string | undefined> {
  const gh = findExecutable("gh", env, cwd);
  if (!gh || /\.(cmd|bat)$/i.test(gh)) return undefined;
  const options = { env, timeout: GH_TIMEOUT_MS, killSignal: "SIGKILL" } as const;
  const { status, stdout } = await runProgram(gh, ["auth", "token", "--hostname", "github.com"], options);
  return (status === 0 && stdout.trim()) || undefined;
}
