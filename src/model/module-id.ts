import type { GithubSource } from "./source.ts";

/** `<owner>/<repo>[/<path>][#<plugin>][@<ref>]`, taken apart. */
export interface GithubName {
  source: GithubSource;
  /** The catalog entry, where several share one folder. */
  plugin?: string;
  ref?: string;
}

export const GITHUB_PREFIX = /^github\.com\//i;

export function githubModuleId({ source, plugin }: GithubName): string {
  const id = ["github.com", source.owner, source.repo, source.path].filter(Boolean).join("/");
  return plugin ? `${id}#${plugin}` : id;
}

/** Reads a module id, with or without its `github.com/`. An `@` or `#` that starts a segment belongs to the path. */
export function parseGithubName(text: string): GithubName | undefined {
  const [, location = "", plugin, ref] =
    /^(.*?)(?:(?<!\/)#([^#@/]+)\/*)?(?:(?<!\/)@(.*))?$/s.exec(text.replace(GITHUB_PREFIX, "")) ?? [];
  const source = githubSource(location.split("/"));
  return source && (ref === undefined || ref.trim() !== "") ? { source, plugin, ref } : undefined;
}

export function githubSource(segments: string[]): GithubSource | undefined {
  const [owner = "", name = "", ...path] = segments.filter(Boolean);
  const repo = name.replace(/(\.git)+$/i, "");
  if (!/^\w[\w-]*$/.test(owner) || !/^[\w.-]+$/.test(repo) || ![repo, ...path].every(isPlainSegment)) return undefined;
  return { type: "github", owner: owner.toLowerCase(), repo: repo.toLowerCase(), path: path.join("/") };
}

/** Whether it names a folder's child, and nothing else, on every system. */
export function isPlainSegment(segment: string): boolean {
  return !/^\.{0,2}$|[\\/\p{Cc}]/u.test(segment);
}
