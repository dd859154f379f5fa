// What people type after `add` and `remove`. Reading it needs neither the disk nor the network.
import { isAbsolute } from "node:path";
import { usageError } from "../base/errors.ts";
import { type GithubName, githubSource, isPlainSegment, parseGithubName } from "../model/module-id.ts";
import type { GithubSource } from "../model/source.ts";

export type Spec =
  | ({ type: "github" } & GithubName)
  | PageSpec
  | { type: "git"; url: string }
  | { type: "path"; path: string }
  | { type: "name"; name: string };

/** A folder or file as GitHub shows it. Only the repository knows where in `segments` the ref ends. */
export interface PageSpec {
  type: "tree" | "blob";
  repository: GithubSource;
  segments: string[];
}

export const SPEC_FORMS = "Name a package as <owner>/<repo>[/<path>][@<ref>], by its GitHub URL, or as ./<folder>";

export function parseSpec(typed: string): Spec {
  const text = typed.trim();
  const spec = readSpec(text);
  if (!spec) throw usageError(`\`${withoutLogin(text)}\` does not name a package`, SPEC_FORMS);
  return spec;
}

function readSpec(text: string): Spec | undefined {
  const page = /^https?:\/\/(?:www\.)?github\.com\/([^?#]*)/i.exec(text)?.[1];
  if (page !== undefined) return readPage(page);
  if (/^((https?|ssh):\/\/|file:|[\w.-]+@[\w.-]+:)/i.test(text)) return { type: "git", url: withoutLogin(text) };
  if (text.startsWith(".") || isAbsolute(text)) return { type: "path", path: text };
  if (isPlainSegment(text)) return { type: "name", name: text };
  const name = parseGithubName(text);
  return name && { type: "github", ...name };
}

function readPage(path: string): Spec | undefined {
  const [owner = "", repo = "", view, ...segments] = decode(path)?.split("/").filter(Boolean) ?? [];
  if (view === "tree" || view === "blob") {
    const repository = githubSource([owner, repo]);
    const isComplete = segments.length >= (view === "tree" ? 1 : 2) && segments.every(isPlainSegment);
    return repository && isComplete ? { type: view, repository, segments } : undefined;
  }
  const name = view === undefined ? parseGithubName(`${owner}/${repo}`) : undefined;
  return name && { type: "github", ...name };
}

/** Each way to cut a page's address into a ref and a folder, shortest ref first. */
export function readingsOf({ type, repository, segments }: PageSpec): { ref: string; source: GithubSource }[] {
  const folder = type === "blob" ? segments.slice(0, -1) : segments;
  return folder.map((_, index) => ({
    ref: folder.slice(0, index + 1).join("/"),
    source: { ...repository, path: folder.slice(index + 1).join("/") },
  }));
}

function decode(text: string): string | undefined {
  try {
    return decodeURIComponent(text);
  } catch (error) {
    if (error instanceof URIError) return undefined;
    throw error;
  }
}

function withoutLogin(url: string): string {
  return url.replace(/^(https?:\/\/)[^/]*@/i, "$1");
}
