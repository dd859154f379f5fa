// The branches that a local checkout knows of. Reading them needs no network.
import { pathToFileURL } from "node:url";
import type { Checkout } from "../../base/checkouts.ts";
import type { Context } from "../../model/context.ts";
import { withoutCredentials } from "../../model/source.ts";
import { runGit } from "./git-process.ts";

/** Those at another commit than the checkout's, each with the URL that serves it. A local branch wins over origin's. */
export async function otherBranchesOf(context: Context, { root, gitDir }: Checkout): Promise<Map<string, string>> {
  const git = async (...args: string[]) => (await runGit(context, { gitDir, args })).stdout.trim();
  const head = await git("rev-parse", "HEAD");
  const origin = withoutCredentials(await git("config", "--get", "remote.origin.url"));
  const urls = {
    "refs/remotes/origin/": origin.startsWith("/") ? pathToFileURL(origin).href : origin,
    "refs/heads/": pathToFileURL(root).href,
  };
  const branches = new Map<string, string>();
  for (const [prefix, url] of Object.entries(urls)) {
    for (const line of (await git("for-each-ref", "--format=%(objectname) %(refname)", prefix)).split("\n")) {
      const [commit, ref] = line.split(" ");
      const name = ref?.slice(prefix.length);
      if (url && name && name !== "HEAD" && commit !== head) branches.set(name, url);
    }
  }
  return branches;
}
