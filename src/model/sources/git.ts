// A folder of a repository on any host, reached through the user's `git`.
import { posix } from "node:path";
import { withoutCredentials } from "./credentials.ts";
import { isNetworkUrl } from "./git-url.ts";
import type { RemoteKind, RemoteSourceBase } from "./kind.ts";

export interface GitSource extends RemoteSourceBase {
  type: "git";
  /** As written. It may hold a login: show and store it only through `withoutCredentials`. */
  url: string;
}

const isGitUrl = (url: string) => /^(file:|ssh:\/\/[^-/])/i.test(url) || isNetworkUrl(url);

export const git: RemoteKind<GitSource> = {
  identity: ({ url, path }) => `git:${withoutCredentials(url)}\0${path}`,
  describe: ({ url, path }) => [withoutCredentials(url), path].filter(Boolean).join("/"),
  repositoryName: ({ url }) => withoutCredentials(url),
  below: (source, folder) => ({ ...source, path: [source.path, folder].filter(Boolean).join("/") }),
  isOnThisMachine: ({ url }) => /^file:/i.test(url),
  purl: ({ url }, { module, commit }) => ({
    type: "generic",
    name: module,
    qualifiers: { vcs_url: `git+${withoutCredentials(url)}@${commit}` },
  }),
  fromJson: ({ url }, path) => (typeof url === "string" ? { type: "git", url, path } : undefined),
  manifest: {
    namedBy: "table",
    field: "git",
    defaultKey: ({ url, path }) =>
      posix.basename(path) || withoutGitSuffix(withoutCredentials(url)).replace(/^.*[/:\\]/s, ""),
    read({ git: url = "", subdir = "" }, _constraint, invalid) {
      if (!isGitUrl(url)) {
        throw invalid(
          "needs a `git` URL that starts with https:, http:, ssh:, file:, github: or [user@]host:",
          undefined,
          ["git"],
        );
      }
      const segments = subdir.split("/").filter((segment) => segment !== "" && segment !== ".");
      return { type: "git", url, path: segments.join("/") };
    },
    write: ({ url, path }) => ({ git: url, ...(path && { subdir: path }) }),
  },
  lock: {
    since: 5,
    // A Git URL has too many forms to list, so this kind takes every entry that no other kind recognises.
    recognises: () => true,
    readSource: ({ url, path }) => (isGitUrl(url) ? { type: "git", url, path } : undefined),
    write: ({ url, path }, { ref }) => ({ url: withoutCredentials(url), owner: "", repo: "", path, ref }),
  },
};

/** Hosts serve a repository with and without a final `.git` or slash. */
export function withoutGitSuffix(url: string): string {
  return url.replace(/(\/*\.git)?\/*$/, "");
}
