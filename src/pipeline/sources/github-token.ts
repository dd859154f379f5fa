import type { Env } from "../../base/env.ts";
import { findExecutable } from "../../base/executable.ts";
import { runProgram } from "../../base/run-program.ts";
import { unique } from "../../base/values.ts";
import type { Context } from "../../model/context.ts";

const GH_TIMEOUT_MS = 5000;
const answers = new WeakMap<Env, Promise<string | undefined>>();

/** `GITHUB_TOKEN`, `GH_TOKEN`, then what `gh` is signed in with. `gh` is asked once, and only if its turn comes. */
export async function* githubTokens(context: Context): AsyncIterable<string> {
  const { env } = context;
  const named = unique([env.GITHUB_TOKEN, env.GH_TOKEN].flatMap((token) => token?.trim() || []));
  yield* named;
  const answer = answers.get(env) ?? askGh(context);
  answers.set(env, answer);
  const token = await answer;
  if (token && !named.includes(token)) yield token;
}

async function askGh({ env, cwd }: Context): Promise<string | undefined> {
  const gh = findExecutable("gh", env, cwd);
  if (!gh || /\.(cmd|bat)$/i.test(gh)) return undefined;
  // It would only repeat these.
  const own = { ...env, GITHUB_TOKEN: undefined, GH_TOKEN: undefined };
  const options = { env: own, timeout: GH_TIMEOUT_MS, killSignal: "SIGKILL" } as const;
  const { status, stdout } = await runProgram(gh, ["auth", "token", "--hostname", "github.com"], options);
  return (status === 0 && stdout.trim()) || undefined;
}
