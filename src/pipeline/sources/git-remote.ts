// The Git commands that talk to a host.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Env } from "../../base/env.ts";
import { authorities, timeoutSeconds } from "../../base/network-settings.ts";
import type { Context } from "../../model/context.ts";
import { gitFailure } from "./git-failure.ts";
import type { Login } from "./git-login.ts";
import { type GitCall, requireGit, runGit } from "./git-process.ts";

export interface Remote {
  /** For messages. */
  name: string;
  /** As Git gets it. */
  url: string;
  login?: Login;
  /** Git settings that hold a secret, and so must stay out of the argument list. */
  settings?: Record<string, string>;
  /** Whether a missing login may be asked for, if there is a terminal. */
  mayAsk?: boolean;
}

/** Questions share one terminal, so they take turns. */
let lastQuestion: Promise<unknown> | undefined;

/** Gives Git's output. The first try is silent and uses Git's own settings; each further try adds what was missing. */
export async function callRemote(
  context: Context,
  remote: Remote,
  { gitDir, args, input, label }: Pick<GitCall, "gitDir" | "args" | "input"> & { label: string },
): Promise<string> {
  // Before any line says that a download has begun.
  requireGit(context);
  let env = withSettings(context.env, remote.settings);
  let { login } = remote;
  const run = (options: Partial<GitCall>) =>
    runGit(context, {
      gitDir,
      input,
      args: [...(login?.args ?? []), ...args],
      env: { ...env, ...login?.env },
      ...options,
    });
  const runSilently = () =>
    context.reporter.progress(label, (onProgress) => run({ onProgress, silenceSeconds: timeoutSeconds(env) }));

  let result = await runSilently();
  const failedWith = (...codes: string[]) => !result.ok && codes.includes(gitFailure(remote.name, result, env).code);

  const trusted = failedWith("TLS") && authorities(env);
  if (trusted) {
    const bundle = join(gitDir, "authorities.pem");
    writeFileSync(bundle, trusted.join("\n"));
    env = withSettings(
      { ...env, GIT_SSL_CAINFO: bundle, GIT_PROXY_SSL_CAINFO: bundle },
      { "http.schannelUseSSLCAInfo": "true" },
    );
    result = await runSilently();
  }
  if (login?.fallback && failedWith("REPOSITORY_NOT_FOUND")) {
    env = withSettings(env, login.fallback);
    login = undefined;
    result = await runSilently();
  }
  if (remote.mayAsk && failedWith("REPOSITORY_NOT_FOUND", "HOST_KEY") && hasTerminal(env)) {
    const ask = () => run({ interactive: true });
    const turn = Promise.resolve(lastQuestion).then(ask, ask);
    lastQuestion = turn;
    result = await turn;
  }
  if (!result.ok) throw gitFailure(remote.name, result, env);
  return result.stdout;
}

function withSettings(env: Env, settings: Record<string, string> = {}): Env {
  const added: Record<string, string> = {};
  let count = Number(env.GIT_CONFIG_COUNT) || 0;
  for (const [key, value] of Object.entries(settings)) {
    added[`GIT_CONFIG_KEY_${count}`] = key;
    added[`GIT_CONFIG_VALUE_${count}`] = value;
    added.GIT_CONFIG_COUNT = String(++count);
  }
  return { ...env, ...added };
}

function hasTerminal(env: Env): boolean {
  const { isatty } = process.getBuiltinModule("node:tty");
  return !env.CI && env.GIT_TERMINAL_PROMPT !== "0" && isatty(0) && isatty(2);
}
