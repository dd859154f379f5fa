// A repository's address as people paste it, from a browser, a clone button or another package manager.
import { type Constraint, isCommit, parseConstraint } from "../manifest/constraint.ts";
import { innerFolder } from "../module-id.ts";
import { withoutCredentials } from "./credentials.ts";
import { isNetworkUrl } from "./git-url.ts";
import { type GithubSource, githubSource, parseGithubName } from "./github.ts";
import { findPage, type PageLocation, type RefKind } from "./pages.ts";

export type Address = GithubAddress | GitAddress | PageAddress;

export interface NamedRef {
  ref?: string;
  /** Whether `ref` is a name even if it reads as a range, as `1.x` does. */
  isLiteral?: boolean;
  /** Set where the address says it, since a branch and a tag can share a name. */
  refKind?: RefKind;
  /** The part of a web page's URL that gave `ref`, where it may as well be a heading or name the referring site. */
  doubtfulPart?: string;
}

export interface Remainder {
  /** The parts of the text that have no bearing on the package. Values may be secret, so only keys are kept. */
  unused?: string[];
}

export interface GithubAddress extends NamedRef, Remainder {
  type: "github";
  source: GithubSource;
}

export interface GitAddress extends NamedRef, Remainder {
  type: "git";
  /** As Git takes it. */
  url: string;
  path?: string;
}

export interface PageAddress extends PageLocation, Remainder {
  repository: GithubSource | { type: "git"; url: string; path: string };
  /** What it is if it only looks like a page, as the repository `group/tools/src/kit` does. */
  otherwise?: GitAddress;
}

export const LONGEST_ADDRESS = 4096;

const HOSTS = new Map([
  ["gitlab", "https://gitlab.com"],
  ["bitbucket", "https://bitbucket.org"],
]);

/** A setting of npm, pnpm or pip after the `#`. */
export const HAS_SETTING = /(#|::|&)(semver:|path:|subdirectory=)/;

/** Whether the text is meant as an address, sound or not. A bare `a:b` is a name. */
export function looksLikeAddress(text: string): boolean {
  return /^([a-z][\w+.-]*:\/\/|(git\+)?file:|[\w.-]+@[\w.-]+:|\w[\w.+-]+:.*(\/|\.git\b))/is.test(text);
}

/** Gives nothing unless every part of the text is understood. The result holds no login. */
export function readAddress(text: string): Address | undefined {
  if (text.length > LONGEST_ADDRESS || /\p{Cc}/u.test(text)) return undefined;
  const written = withoutCredentials(text);
  const plain = written.replace(/^git\+(?=(https?|ssh|file):)/i, "");
  // npm writes a colon before the path, where a URL has its port.
  const asScp = plain.replace(/^ssh:\/\/((?:[\w.-]+@)?[\w.-]+:)(?!\d*(?:\/|$))/i, "$1");
  const url = isNetworkUrl(asScp) ? asScp : plain;
  const end = url.search(fragmentStartIn(written));
  const [base, fragment] = end === -1 ? [url, ""] : [url.slice(0, end), url.slice(end + 1)];
  if (/^https?:/i.test(base)) return readWebUrl(base, fragment, url === written);
  return withFragment(readShorthand(base) ?? readCloneUrl(base), fragment);
}

/** Outside the web, Git takes a `#` as part of a name, as in `c#/kit` and `c#.git`. */
function fragmentStartIn(url: string): RegExp {
  if (/^(git\+)?https?:/i.test(url)) return /#/;
  if (/^file:/i.test(url)) return /(?<=\.git\/?)#/;
  return /(?<=\.git\/?)#|#(?![/.-]|$|[^#]*\.git\/?(#|$))/;
}

export function sourceOf(address: GithubAddress | GitAddress): PageAddress["repository"] {
  return address.type === "github" ? address.source : { type: "git", url: address.url, path: address.path ?? "" };
}

export function constraintOf({ ref = "", isLiteral, refKind }: NamedRef): Constraint {
  const constraint = parseConstraint(ref);
  if (constraint.type === "default" || constraint.type === "commit") return constraint;
  return isLiteral || refKind ? { type: refKind ?? "ref", name: ref } : constraint;
}

/** Each way to cut a page's address into a ref and a path, shortest ref first. */
export function readingsOf({ type, segments, ref }: PageAddress): { ref: string; path: string }[] {
  if (ref !== undefined) return [{ ref, path: segments.join("/") }];
  const [first = ""] = segments;
  const longest = first === "HEAD" || isCommit(first) ? 1 : segments.length - (type === "blob" ? 1 : 0);
  return segments.slice(0, longest).map((_, index) => ({
    ref: segments.slice(0, index + 1).join("/"),
    path: segments.slice(index + 1).join("/"),
  }));
}

/** `github:<owner>/<repo>` and its kin. */
function readShorthand(text: string): GithubAddress | GitAddress | undefined {
  const [, host = "", name = ""] = /^(\w+):(\w.*)$/.exec(text) ?? [];
  if (host.toLowerCase() === "github") {
    const found = parseGithubName(name);
    return found && { type: "github", ...found };
  }
  const origin = HOSTS.get(host.toLowerCase());
  const [, repository] = /^([\w.-]+(?:\/[\w.-]+)+?)(?:\.git)?$/.exec(name) ?? [];
  return origin && repository ? { type: "git", url: `${origin}/${repository}.git` } : undefined;
}

/** pip's `<repo>.git@<ref>` included. */
function readCloneUrl(text: string): GitAddress | undefined {
  if (/^file:./i.test(text)) return { type: "git", url: text };
  const [, url = text, ref] = /^(.*?[:/][^@]*\.git)@([^@]+)$/.exec(text) ?? [];
  return isNetworkUrl(url) && !/\s/.test(url) ? { type: "git", url, ...(ref && { ref }) } : undefined;
}

function readWebUrl(text: string, fragment: string, mayBeFromBrowser: boolean): Address | undefined {
  const [, origin = "", path = "", search = ""] = /^(https?:\/\/[^/?]+)(\/[^?]*)(?:\?(.*))?$/i.exec(text) ?? [];
  if (!isNetworkUrl(origin + path) || !/[^/]/.test(path)) return undefined;
  // A `+` is a space in a query, but no ref holds a space, and a version may hold a `+`.
  const query = new URLSearchParams(search.replace(/(?<=(?:^|&)(?:ref|at|version)=[^&]*)\+/g, "%2B"));
  const take = (key: string) => {
    const value = query.get(key) || undefined;
    query.delete(key);
    return value;
  };
  const unreadKeys = () => [...query.keys()].map((key) => (query.get(key) ? `?${key}=…` : "?…"));
  const anchor = fragment ? [`#${fragment.replace(/=.*/s, "=…")}`] : [];
  const whole = readRepositoryUrl(origin, path);
  const isCloneUrl = whole?.ref && !path.includes("/-/");
  const page = isCloneUrl ? undefined : findPage(origin, path.replace(/^\/+|\/+$/g, ""), take);

  if (page?.location) {
    const repository = readRepositoryUrl(...splitOrigin(page.cloneUrl));
    const unused = [...unreadKeys(), ...anchor];
    const otherwise =
      !page.isCertain && whole?.type === "git"
        ? withFragment({ ...whole, unused: search ? ["?…"] : [] }, fragment)
        : undefined;
    return repository && { ...page.location, repository: sourceOf(repository), otherwise, unused };
  }
  if (!whole || page?.isCertain) return undefined;
  const ref = take("ref");
  if (ref && whole.ref) return undefined;
  const address = { ...whole, ...(ref && { ref, isLiteral: true }), unused: unreadKeys() };
  if (!mayBeFromBrowser || whole.ref || /\.git\/*$/.test(path)) return withFragment(address, fragment);

  // Other keys of a query, or a piece of text to scroll to, come only from a browser.
  const isFromBrowser = address.unused.length > 0 || fragment.includes(":~:");
  const read = isFromBrowser ? undefined : withFragment(address, fragment);
  if (!read && !isFromBrowser && HAS_SETTING.test(`#${fragment}`)) return undefined;
  const home = read ?? { ...address, unused: [...address.unused, ...anchor] };
  const isDoubtful = home.isLiteral && home.ref === (ref ?? decoded(fragment)) && !/^v?\d+(\.\d|$)/.test(home.ref);
  return isDoubtful ? { ...home, doubtfulPart: `${ref ? "?ref=" : "#"}${home.ref}` } : home;
}

function readRepositoryUrl(origin: string, path: string): GithubAddress | GitAddress | undefined {
  if (!/\/\/(www\.)?github\.com$/i.test(origin)) return readCloneUrl(origin + path);
  const [, owner = "", repo = "", ref] = /^\/+([^/]+)\/+([^/@]+)(?:@(.+)|\/*)$/.exec(path) ?? [];
  const source = githubSource([owner, repo]);
  return source && { type: "github", source, ref };
}

function splitOrigin(url: string): [origin: string, path: string] {
  const end = url.indexOf("/", "https://".length);
  return [url.slice(0, end), url.slice(end)];
}

/** `#<ref>`, and the settings that npm, pnpm and pip put there, joined by `::` or `&`. */
function withFragment<A extends GithubAddress | GitAddress>(address: A | undefined, fragment: string): A | undefined {
  if (!address || fragment === "") return address;
  let named: NamedRef | undefined;
  let folder: string | undefined;
  for (const part of decoded(fragment).split(/::|&/)) {
    const [, key, value = ""] = /^(?:(semver:|path:|subdirectory=))?(.*)$/s.exec(part) ?? [];
    if (key === "path:" || key === "subdirectory=") {
      if (folder !== undefined) return undefined;
      folder = innerFolder(value.replace(/^\/+/, ""));
      if (folder === undefined) return undefined;
    } else {
      if (named || address.ref) return undefined;
      named = key ? readRange(value) : readRef(value);
      if (!named) return undefined;
    }
  }
  const path = [sourceOf(address).path, folder].filter(Boolean).join("/");
  return { ...address, ...named, ...(address.type === "git" ? { path } : { source: { ...address.source, path } }) };
}

/** In npm's ranges a bare version is exact. */
function readRange(text: string): NamedRef | undefined {
  const ref = text.replace(/^v?(?=\d\S*$)/, "=");
  return parseConstraint(ref).type === "range" ? { ref } : undefined;
}

function readRef(text: string): NamedRef | undefined {
  if (/^[\^~<>=*]/.test(text)) return readRange(text);
  const [, kind, ref] = /^(?:refs\/(heads|tags)\/)?([^\s:=?#\p{Cc}]+)$/u.exec(text) ?? [];
  return ref ? { ref, isLiteral: true, ...(kind && { refKind: kind === "tags" ? "tag" : "branch" }) } : undefined;
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch (error) {
    if (error instanceof URIError) return text;
    throw error;
  }
}
