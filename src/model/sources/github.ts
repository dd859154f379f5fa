// A folder of a repository on github.com. Its module id is its address.
import { asString } from "../../base/values.ts";
import { isPlainSegment } from "../module-id.ts";
import type { RemoteKind, RemoteSourceBase, SourceFields } from "./kind.ts";

export interface GithubSource extends RemoteSourceBase {
  type: "github";
  /** Lower case. */
  owner: string;
  /** Lower case. */
  repo: string;
}

/** `<owner>/<repo>[/<path>][#<plugin>][@<ref>]`, taken apart. */
export interface GithubName {
  source: GithubSource;
  ref?: string;
}

export const GITHUB_PREFIX = /^github\.com\//i;

export const github: RemoteKind<GithubSource> = {
  identity: ({ owner, repo, path }) => `github:${owner}/${repo}\0${path}`,
  describe: (source) => githubModuleId({ ...source, plugin: undefined }),
  repositoryName: ({ owner, repo }) => `github.com/${owner}/${repo}`,
  below: (source, folder) => ({ ...source, path: [source.path, folder].filter(Boolean).join("/") }),
  isOnThisMachine: () => false,
  purl: ({ owner, repo }) => ({ type: "github", namespace: owner, name: repo }),
  fromJson: ({ owner, repo }, path) => githubSource([asString(owner) ?? "", asString(repo) ?? "", ...path.split("/")]),
  manifest: {
    namedBy: "key",
    moduleId: githubModuleId,
    read: (key) => (GITHUB_PREFIX.test(key) ? parseGithubName(key) : undefined),
  },
  lock: {
    since: 2,
    recognises: ({ url, owner }) => owner !== "" && /^https?:\/\/(www\.)?github\.com\//i.test(url),
    readSource: ({ owner, repo, path }) => githubSource([owner, repo, ...path.split("/")]),
    readRef: refInUrl,
    write: ({ owner, repo, path }, { ref }) => ({
      url: `https://github.com/${owner}/${repo}/tree/${ref}${path && `/${path}`}`,
      owner,
      repo,
      path,
    }),
  },
};

export function githubModuleId({ owner, repo, path, plugin }: GithubSource): string {
  const id = ["github.com", owner, repo, path].filter(Boolean).join("/");
  return plugin ? `${id}#${plugin}` : id;
}

/** Reads a module id, with or without its `github.com/`. An `@` or `#` that starts a segment belongs to the path. */
export function parseGithubName(text: string): GithubName | undefined {
  const [, location = "", plugin, ref] =
    /^(.*?)(?:(?<!\/)#([^#@/]+)\/*)?(?:(?<!\/)@(.*))?$/s.exec(text.replace(GITHUB_PREFIX, "")) ?? [];
  const source = githubSource(location.split("/"));
  if (!source || ref?.trim() === "") return undefined;
  return { source: plugin ? { ...source, plugin } : source, ref };
}

export function githubSource(segments: string[]): GithubSource | undefined {
  const [owner = "", name = "", ...path] = segments.filter(Boolean);
  const repo = name.replace(/(\.git)+$/i, "");
  if (!/^\w[\w-]*$/.test(owner) || !/^[\w.-]+$/.test(repo) || ![repo, ...path].every(isPlainSegment)) return undefined;
  return { type: "github", owner: owner.toLowerCase(), repo: repo.toLowerCase(), path: path.join("/") };
}

function refInUrl({ url, path }: SourceFields): string {
  const rest = /^\w+:\/\/(?:[^/]+\/){3}(?:tree|blob)\/(.+?)\/*$/.exec(url)?.[1];
  if (rest === undefined) return "HEAD";
  if (!path) return rest;
  // Both the ref and the path may hold slashes, so the known path tells where the ref ends.
  const end = `${rest}/`.lastIndexOf(`/${path}/`);
  return end > 0 ? rest.slice(0, end) : rest.replace(/\/.*/s, "");
}
