// What people type after `add` and `remove`. Reading it needs neither the disk nor the network.

import { isAbsolute } from "node:path";
import { usageError } from "../../base/errors.ts";
import { isPlainSegment } from "../../model/module-id.ts";
import { type RemoteSource, withoutCredentials } from "../../model/source.ts";
import { GITHUB_PREFIX, type GithubName, githubSource, parseGithubName } from "../../model/sources/github.ts";

export type Spec =
  | GithubSpec
  | PageSpec
  | { type: "git"; url: string }
  | { type: "path"; path: string }
  | { type: "name"; name: string };

export interface GithubSpec extends GithubName {
  type: "github";
  /** `<owner>/<repo>[/<path>]` as typed, where the mirror or an alias may answer for it. */
  shorthand?: string;
}

/** A folder or file as GitHub or GitLab shows it. Only the repository knows where in `segments` the ref ends. */
export interface PageSpec {
  type: "tree" | "blob";
  repository: RemoteSource;
  segments: string[];
}

export const SPEC_FORMS = "Name a package as <owner>/<repo>[/<path>][@<ref>], by a Git URL, or as ./<folder>";

const LONGEST_SPEC = 4096;
const LOOKS_LIKE_URL = /^([a-z][\w+.-]*:\/\/|file:|[\w.-]+@[\w.-]+:)/i;
/** Neither user, host nor path may start with a dash, which Git or SSH would read as an option. */
const NETWORK_URL = /^((https?|ssh):\/\/(\w[^\s/@]*@)?[\w[][^\s/@]*\/|\w[\w.-]*@\w[\w.-]*:(?!-))[^\s\p{Cc}]+$/iu;

export function parseSpec(typed: string): Spec {
  if (typed.length > LONGEST_SPEC)
    throw usageError(`a package's name or address is over the limit of ${LONGEST_SPEC} characters`, SPEC_FORMS);
  const text = withoutCredentials(typed.trim());
  const spec = readSpec(text);
  if (!spec) throw usageError(`\`${text}\` does not name a package`, SPEC_FORMS);
  return spec;
}

function readSpec(text: string): Spec | undefined {
  if (/\p{Cc}/u.test(text)) return undefined;
  if (/^file:./i.test(text)) return { type: "git", url: text };
  if (LOOKS_LIKE_URL.test(text)) return readNetworkUrl(text);
  if (text.startsWith(".") || isAbsolute(text)) return { type: "path", path: text };
  if (isPlainSegment(text)) return { type: "name", name: text };
  const name = parseGithubName(text);
  const shorthand = text.replace(GITHUB_PREFIX, "").split("/").filter(Boolean).join("/");
  return name && { type: "github", ...name, shorthand: name.ref || name.source.plugin ? undefined : shorthand };
}

/** A repository on another machine, or a page of one. Never anything on this machine's disk. */
export function readNetworkUrl(text: string): Exclude<Spec, { type: "path" | "name" }> | undefined {
  const url = withoutCredentials(text);
  const github = /^https?:\/\/(?:www\.)?github\.com\/([^?#]*)/i.exec(url)?.[1];
  if (github !== undefined) return readGithubPage(github);
  const [, project, page] = /^(https?:\/\/[^?#]+?)(?:\.git)?\/-\/([^?#]*)/i.exec(url) ?? [];
  if (!NETWORK_URL.test(project ?? url)) return undefined;
  if (page === undefined) return { type: "git", url };
  return readPage({ type: "git", url: `${project}.git`, path: "" }, segmentsOf(page));
}

function readGithubPage(path: string): GithubSpec | PageSpec | undefined {
  const [owner = "", repo = "", ...page] = segmentsOf(path);
  const source = githubSource([owner, repo]);
  return source && (page.length === 0 ? { type: "github", source, ref: undefined } : readPage(source, page));
}

function readPage(repository: RemoteSource, [type, ...segments]: string[]): PageSpec | undefined {
  if (type !== "tree" && type !== "blob") return undefined;
  const isComplete = segments.length >= (type === "tree" ? 1 : 2) && segments.every(isPlainSegment);
  return isComplete ? { type, repository, segments } : undefined;
}

/** Each way to cut a page's address into a ref and a folder, shortest ref first. */
export function readingsOf({ type, repository, segments }: PageSpec): { ref: string; source: RemoteSource }[] {
  const folder = type === "blob" ? segments.slice(0, -1) : segments;
  return folder.map((_, index) => ({
    ref: folder.slice(0, index + 1).join("/"),
    source: { ...repository, path: folder.slice(index + 1).join("/") },
  }));
}

/** A relative folder without `.` and empty segments, or `undefined` if it could lead outside. */
export function innerFolder(path: string): string | undefined {
  const segments = path.split("/").filter((segment) => segment !== "" && segment !== ".");
  return /^(\/|[a-z]:)/i.test(path) || !segments.every(isPlainSegment) ? undefined : segments.join("/");
}

function segmentsOf(path: string): string[] {
  try {
    return decodeURIComponent(path).split("/").filter(Boolean);
  } catch (error) {
    if (error instanceof URIError) return [];
    throw error;
  }
}
