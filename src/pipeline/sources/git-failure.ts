import type { Code } from "../../base/codes.ts";
import type { Env } from "../../base/env.ts";
import { timeoutSeconds, tlsHint } from "../../base/network-settings.ts";
import { GitError, type GitExit } from "./git-process.ts";

interface Cause {
  code: Code;
  pattern: RegExp;
  problem: string;
  hint: string;
}

const LINES_SHOWN = 4;

/** The first that matches counts. Git ends nearly every failure over SSH with a remark on access rights. */
const CAUSES: Cause[] = [
  {
    code: "DISK_FULL",
    pattern: /No space left|quota exceeded|File too large/i,
    problem: "the disk is full, so git cannot fetch",
    hint: "Free some space (`agentpack gc` empties unused caches), then run the command again",
  },
  {
    code: "PROXY",
    pattern: /CONNECT tunnel|from proxy|resolve proxy|error: 407/i,
    problem: "the proxy does not let git reach",
    hint: "Check HTTPS_PROXY and HTTP_PROXY with their login, or exempt the host with NO_PROXY",
  },
  { code: "TLS", pattern: /certificate|\bSSL\b|\bTLS\b|gnutls|schannel/i, problem: "TLS failed for", hint: "" },
  {
    code: "HOST_KEY",
    pattern: /Host key verification failed/i,
    problem: "SSH does not trust the host of",
    hint: "Connect once with `ssh` on a terminal, and check the host's key",
  },
  {
    code: "NETWORK",
    pattern:
      /resolve host|(Failed to|Couldn't) connect|Connection (refused|reset|timed)|unreachable|error: (429|5\d\d)/i,
    problem: "cannot reach",
    hint: "Check the address and your connection, then run the command again",
  },
  {
    code: "REPOSITORY_NOT_FOUND",
    pattern: /Authentication|(Username|Password) for|denied|not found|not appear to be|error: 40[134]|access rights/i,
    problem: "git cannot find or read the repository",
    hint: "Check the address, and that `git ls-remote` can read it without asking for a login",
  },
];

export function gitFailure(name: string, { stderr, timedOut }: GitExit, env: Env): GitError {
  if (timedOut) {
    return new GitError("TIMEOUT", `${name} timed out: git was silent for ${timeoutSeconds(env)} s`, {
      hint: "Check your connection, or allow more seconds with AGENTPACK_HTTP_TIMEOUT",
    });
  }
  const lines = stderr
    .replace(/(\w:\/\/)[^\s/]*@/g, "$1")
    .split(/[\r\n]+/)
    .filter((line) => line.trim() !== "" && !/\d+% \(|^(remote: )?(Enumerating|Total) /.test(line));
  // Git quotes the address, and a repository may well be called `tls`.
  const wording = lines.join("\n").replace(/'\S*\/\S*'/g, "");
  const cause = CAUSES.find(({ pattern }) => pattern.test(wording));
  return new GitError(cause?.code ?? "GIT_FAILED", `${cause?.problem ?? "git cannot fetch"} ${name}`, {
    details: lines.length > 0 ? { git: lines.slice(0, LINES_SHOWN).join(" ") } : {},
    hint: cause?.code === "TLS" ? tlsHint(env) : (cause?.hint ?? "Check that `git clone` works for this address"),
  });
}
