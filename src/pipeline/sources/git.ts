// A repository on any host, through the user's `git`.
import { resolve } from "node:path";
import { unescape as decode } from "node:querystring";
import { pathToFileURL } from "node:url";
import { AgentpackError } from "../../base/errors.ts";
import type { Context } from "../../model/context.ts";
import { type GitSource, type Refs, repositoryName, withoutCredentials } from "../../model/source.ts";
import { isNetworkUrl } from "../../model/sources/git-url.ts";
import { loginOf } from "./git-login.ts";
import { GitError } from "./git-process.ts";
import { callRemote, type Remote } from "./git-remote.ts";
import { type Repository, refsFrom } from "./repository.ts";
import { withWorkspace } from "./workspace.ts";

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
    callGit: (call) => callRemote(context, remote, { ...call, args: call.args(remote.url) }),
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
