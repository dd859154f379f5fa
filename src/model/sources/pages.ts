// How each forge spells the page of a folder or a file.
import { isPlainSegment } from "../module-id.ts";

export type RefKind = "branch" | "tag";

export interface PageLocation {
  /** A folder, a file, or with `browse` either: some forges spell both alike. */
  type: "tree" | "blob" | "browse";
  /** The path, which starts with the ref unless `ref` is set. Only the repository knows where such a ref ends. */
  segments: string[];
  /** `HEAD` for the default branch. */
  ref?: string;
  refKind?: RefKind;
  /** The branch that a page of a commit says it was reached by. */
  reachedBy?: string;
}

export interface PageMatch {
  cloneUrl: string;
  /** Absent for a page that shows no files, such as an issue. */
  location: PageLocation | undefined;
  /** False where a repository in nested groups could have this URL. */
  isCertain: boolean;
}

/** Takes a key out of the URL's query, so that the caller can tell which keys nobody has read. */
type TakeKey = (key: string) => string | undefined;

const VIEWS = new Map<string, PageLocation["type"]>([
  ["tree", "tree"],
  ["blob", "blob"],
  ["blame", "blob"],
  ["raw", "blob"],
  ["media", "blob"],
  ["src", "browse"],
]);
const REF_KINDS = new Map<string, RefKind>([
  ["branch", "branch"],
  ["heads", "branch"],
  ["GB", "branch"],
  ["tag", "tag"],
  ["tags", "tag"],
  ["GT", "tag"],
]);

/** Most forges can be hosted anywhere, so a page is known by its shape. `path` has no outer slashes. */
export function findPage(origin: string, path: string, take: TakeKey): PageMatch | undefined {
  for (const forge of [github, azure, gitlab, bitbucketServer, byView]) {
    const match = forge(origin, path, take);
    if (match) return match;
  }
  return undefined;
}

function github(origin: string, path: string): PageMatch | undefined {
  const [, repository, rest] = /^([^/]+\/+[^/]+)\/+(.+)$/.exec(path) ?? [];
  const isRaw = /\/\/raw\.githubusercontent\.com$/i.test(origin);
  if (!rest || !(isRaw || /\/\/(www\.)?github\.com$/i.test(origin))) return undefined;
  const location = readView(segmentsOf(isRaw ? `raw/${rest}` : rest));
  return { cloneUrl: `https://github.com/${repository}`, location, isCertain: true };
}

/** `…/_git/<repo>?path=/<path>&version=GB<branch>` */
function azure(origin: string, path: string, take: TakeKey): PageMatch | undefined {
  const [, repository, rest] = /^((?:.*?\/)?_git\/(?:_(?:full|optimized)\/)?[^/]+)(?:\/(.+))?$/.exec(path) ?? [];
  if (!repository || rest?.endsWith(".git")) return undefined;
  const [inner, version] = [take("path"), take("version")];
  if (!rest && !inner && !version) return undefined;
  // Which tab of the page is open.
  take("_a");
  const [, kind = "", name] = /^(GB|GT|GC)(.+)$/s.exec(version ?? "") ?? [];
  const ref = rest ? /^commit\/(\w+)$/.exec(rest)?.[1] : version ? name : "HEAD";
  const location = ref ? withRef(ref, REF_KINDS.get(kind), inner?.split("/").filter(Boolean) ?? []) : undefined;
  return { cloneUrl: `${origin}/${repository}`, location, isCertain: true };
}

/** `<group>/…/<repo>/-/tree/<ref>/<path>` */
function gitlab(origin: string, path: string, take: TakeKey): PageMatch | undefined {
  const [, repository, rest] = /^(.+?)(?:\.git)?\/-\/(.*)$/.exec(path) ?? [];
  if (rest === undefined) return undefined;
  const location = readView(segmentsOf(rest), REF_KINDS.get(take("ref_type") ?? ""));
  return { cloneUrl: `${origin}/${repository}.git`, location, isCertain: true };
}

/** `projects/<key>/repos/<repo>/browse/<path>?at=<ref>`, or `users/<name>/…` */
function bitbucketServer(origin: string, path: string, take: TakeKey): PageMatch | undefined {
  const [, base, area, owner = "", repo, view, rest = ""] =
    /^(.*?\/)??(projects|users)\/([^/]+)\/repos\/([^/]+)(?:\/([^/]+)(?:\/(.+))?)?$/.exec(path) ?? [];
  if (!repo || repo.endsWith(".git")) return undefined;
  const at = take("at");
  const [, kind = "", ref = "HEAD"] = /^(?:refs\/(heads|tags)\/)?(.+)$/s.exec(at ?? "") ?? [];
  const showsFiles = view === undefined || view === "browse" || view === "raw";
  return {
    cloneUrl: `${origin}/${base ?? ""}scm/${area === "users" ? "~" : ""}${owner.toLowerCase()}/${repo}.git`,
    location: showsFiles ? withRef(ref, REF_KINDS.get(kind), segmentsOf(rest)) : undefined,
    isCertain: at !== undefined || view === "browse",
  };
}

/** `<owner>/<repo>/<view>/…`: GitHub Enterprise, Bitbucket Cloud, Gitea and Forgejo. */
function byView(origin: string, path: string, take: TakeKey): PageMatch | undefined {
  const [, repository, rest] =
    /^([^/]+\/.+?)(?:\.git)?\/((?:tree|blob|blame|raw|media|src|commits?|releases\/tag)\/.+)$/.exec(path) ?? [];
  if (!rest || rest.endsWith(".git")) return undefined;
  const isBitbucket = /\/\/bitbucket\.org$/i.test(origin);
  const [view = "", ...after] = segmentsOf(rest);
  // Gitea says what the ref is: `src/branch/<name>`, `src/tag/<name>` or `src/commit/<id>`.
  const isGitea = !isBitbucket && /^(src|raw|media|blame)\/(branch|tag|commit)\/./.test(rest);
  const location = isGitea
    ? readView([view, ...after.slice(1)], REF_KINDS.get(after[0] ?? ""))
    : readView([view, ...after]);
  return {
    cloneUrl: `${origin}/${repository}.git`,
    location: location && { ...location, reachedBy: take("at") },
    isCertain: isBitbucket || isGitea || /\/\/(ghe\.|github\.|[^/]*\.ghe\.com$)/i.test(origin),
  };
}

function readView([view = "", ...segments]: string[], refKind?: RefKind): PageLocation | undefined {
  if (!segments.every(isPlainSegment)) return undefined;
  const [first, second = ""] = segments;
  if (/^commits?$/.test(view) && first && segments.length === 1) return withRef(first, undefined, []);
  const tag = view === "tags" ? segments : view === "releases" && first === "tag" ? segments.slice(1) : [];
  if (tag.length > 0) return withRef(tag.join("/"), "tag", []);

  const type = VIEWS.get(view);
  const spelledOut = first === "refs" ? REF_KINDS.get(second) : undefined;
  const rest = spelledOut ? segments.slice(2) : segments;
  if (!type || rest.length < (type === "blob" ? 2 : 1)) return undefined;
  return { type, segments: rest, refKind: spelledOut ?? refKind };
}

function withRef(ref: string, refKind: RefKind | undefined, segments: string[]): PageLocation | undefined {
  if (!segments.every(isPlainSegment) || /\p{Cc}/u.test(ref)) return undefined;
  return { type: segments.length === 0 ? "tree" : "browse", segments, ref, refKind };
}

/** A malformed escape gives a segment that is not plain, so that the address is refused. */
function segmentsOf(path: string): string[] {
  try {
    return decodeURIComponent(path).split("/").filter(Boolean);
  } catch (error) {
    if (error instanceof URIError) return [""];
    throw error;
  }
}
