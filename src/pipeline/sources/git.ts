// A repository on any host, through the user's `git`.
import { resolve } from "node:path";
import { unescape as decode } from "node:querystring";
import { pipeline } from "node:stream";
import { pathToFileURL } from "node:url";
import type { Env } from "../../base/env.ts";
import { AgentpackError, hasCode } from "../../base/errors.ts";
import type { Context } from "../../model/context.ts";
import { type GitSource, type Refs, repositoryName, withoutCredentials } from "../../model/source.ts";
import { isNetworkUrl } from "../../model/sources/git-url.ts";
import { gitFailure } from "./git-failure.ts";
import { loginOf } from "./git-login.ts";
import { type GitCall, GitError, runGit, startGit } from "./git-process.ts";
import { callRemote, type Remote } from "./git-remote.ts";
import { type Repository, refsFrom } from "./repository.ts";
import { withWorkspace } from "./workspace.ts";

const EVERY_REF = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"];

/** A relative `file:` URL starts at `root`. */
export function gitRepository(context: Context, source: GitSource, root: string): Repository {
  return throughGit(context, { name: repositoryName(source), url: addressFor(source.url, root), mayAsk: true });
}

export function throughGit(context: Context, given: Omit<Remote, "login">): Repository {
  const remote = { ...given, url: withoutCredentials(given.url), login: loginOf(given.url) };
  return {
    name: remote.name,
    address: remote.url,
    listRefs: () => withWorkspace(context, (gitDir) => listRefs(context, remote, gitDir)),
    fetchArchive: (commit, consume) =>
      withWorkspace(context, async (gitDir) => {
        const id = await fetchCommit(context, remote, gitDir, commit);
        return streamArchive(context, remote, localCall(context, gitDir, ["archive", "--prefix=top/", id]), consume);
      }),
  };
}

/** Locks and other packages' manifests bring URLs too, so every one is checked here, right before Git sees it. */
function addressFor(url: string, root: string): string {
  const isPrintable = !/\p{Cc}/u.test(url);
  // Git would take `file:../kit` for a path on a host called `file`.
  const [, path] = /^file:(?:\/\/(?:localhost)?(?=\/))?(.+)$/i.exec(url) ?? [];
  if (isPrintable && path) return pathToFileURL(resolve(root, decode(path).replace(/^\/(?=[a-z]:)/i, ""))).href;
  if (isNetworkUrl(url)) return url.replace(/^\w+:\/\//, (scheme) => scheme.toLowerCase());
  throw new AgentpackError("INVALID_SOURCE", `\`${withoutCredentials(url)}\` is not a Git URL that agentpack fetches`, {
    hint: "Use https://host/path, ssh://user@host/path, [user@]host:path or file:///path",
  });
}

async function listRefs(context: Context, remote: Remote, gitDir: string): Promise<Refs> {
  const args = ["ls-remote", "--", remote.url, "HEAD", "refs/heads/*", "refs/tags/*"];
  const output = await callRemote(context, remote, { gitDir, args, label: `Looking up ${remote.name}` });
  if (/^[0-9a-f]{64}\t/.test(output)) {
    throw new GitError("SOURCE_UNSUPPORTED", `${remote.name} has SHA-256 commit ids, which pack.lock cannot hold`, {
      hint: "Clone it, and add the package's folder by its path",
    });
  }
  // A tag's commit follows it as `<tag>^{}`, and so replaces it.
  const lines = [...output.matchAll(/^([0-9a-f]{40})\t(\S+?)(?:\^\{\})?$/gm)];
  return refsFrom(lines.map(([, commit = "", ref = ""]) => [ref, commit]));
}

/** Fetches the one commit where the host allows that, else all history. Gives the commit's full id. */
async function fetchCommit(context: Context, remote: Remote, gitDir: string, commit: string): Promise<string> {
  const notFound = new GitError("COMMIT_NOT_FOUND", `${remote.name} has no commit ${commit}`, {
    hint: "Check the repository and the commit; a commit can vanish when its branch is rewritten",
  });
  if (!/^[0-9a-f]{4,40}$/i.test(commit)) throw notFound;
  const created = await runGit(context, localCall(context, gitDir, ["init", "--quiet", "--bare", "--template="]));
  if (!created.ok) throw gitFailure(remote.name, created, context.env);

  const label = `Downloading ${remote.name} at ${commit.slice(0, 7)}`;
  const fetch = (options: string[], refs: string[]) => {
    const args = ["fetch", "--progress", "--no-tags", "--no-recurse-submodules", ...options, "--", remote.url, ...refs];
    return callRemote(context, remote, { gitDir, args, label });
  };
  if (commit.length < 40) await fetch([], EVERY_REF);
  else {
    await fetch(["--depth=1"], [commit]).catch((error) =>
      hasCode(error, "GIT_FAILED") ? fetch([], EVERY_REF) : Promise.reject(error),
    );
  }
  const found = await runGit(context, localCall(context, gitDir, ["rev-parse", "--verify", `${commit}^{commit}`]));
  if (!found.ok) throw notFound;
  return found.stdout.trim();
}

async function streamArchive<T>(
  context: Context,
  { name }: Remote,
  call: GitCall,
  consume: (gzip: AsyncIterable<Buffer>) => Promise<T>,
): Promise<T> {
  const { stdout, exit } = startGit(context, call);
  const gzip = process.getBuiltinModule("node:zlib").createGzip({ level: 1, chunkSize: 256 * 1024 });
  // Joined at once, as Node drops the unread output of a child that has ended. Failures come out of the iteration.
  pipeline(stdout, gzip, () => {});
  async function* checked(): AsyncIterable<Buffer> {
    yield* gzip;
    const result = await exit;
    if (!result.ok) throw gitFailure(name, result, context.env);
  }
  try {
    return await consume(checked());
  } finally {
    stdout.destroy();
    await exit;
  }
}

/** Without the user's settings: their line ends, filters and attributes would give each machine other bytes. */
function localCall({ env }: Context, gitDir: string, args: string[]): GitCall {
  const kept = Object.entries(env).filter(([name]) => !/^(GIT_CONFIG|XDG_CONFIG_HOME$)/.test(name));
  const neutral: Env = { ...Object.fromEntries(kept), HOME: gitDir, GIT_CONFIG_NOSYSTEM: "1", GIT_ATTR_NOSYSTEM: "1" };
  return { gitDir, args: ["-c", "core.eol=lf", ...args], env: neutral };
}
