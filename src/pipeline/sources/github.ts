import type { Code } from "../../base/codes.ts";
import type { Env } from "../../base/env.ts";
import { AgentpackError, hasCode } from "../../base/errors.ts";
import { download, HttpError, type HttpOptions, type HttpResponse } from "../../base/http.ts";
import { basicAuthorization } from "../../base/network-settings.ts";
import type { Context } from "../../model/context.ts";
import { type GithubSource, type Refs, repositoryName } from "../../model/source.ts";
import { throughGit } from "./git.ts";
import { GitError, hasGit } from "./git-process.ts";
import { githubTokens } from "./github-token.ts";
import type { Archives, Repository } from "./repository.ts";
import { commitRequest, parseAdvertisement, parseTreeOfCommit } from "./smart-http.ts";

export interface Site {
  url: string;
  /** Where its REST API is. A mirror has none, and never gets a token. */
  api?: string;
}

const GITHUB: Site = { url: "https://github.com", api: "https://api.github.com" };
/** GitHub answers a request for a private repository as it does one for a missing repository. */
const REFUSALS = [401, 403, 404];
const NOTICEABLE_PAUSE_MS = 1000;

/** A web page where data was asked for. */
class SignInPage extends HttpError {}

/** Tries anonymously, then with each token, then `git`. A public repository needs neither, and no REST quota. */
export function githubRepository(context: Context, source: GithubSource, site = githubSite(context.env)): Repository {
  const { env, reporter } = context;
  const name = repositoryName(source);
  const slug = `${encodeURIComponent(source.owner)}/${encodeURIComponent(source.repo)}`;
  const address = `${site.url}/${slug}`;
  /** Set once the host has answered for the repository. Without a token, the repository is public. */
  let access: { token?: string } | undefined;
  let triedToken = false;
  let allowsFilters: Promise<boolean> | undefined = site.api ? Promise.resolve(true) : undefined;

  function get<T>(url: string, options: Partial<HttpOptions>, consume: (response: HttpResponse) => Promise<T>) {
    return download(url, { env, onRetry, ...options }, async (response) => consume(await unlessPage(response, name)));
  }

  /** Finds the login that `ask` is not refused with, and keeps it. */
  async function withAccess<T>(ask: (token: string | undefined) => Promise<T>): Promise<T> {
    async function askWith(token?: string): Promise<T> {
      const answer = await ask(token);
      access ??= { token };
      return answer;
    }
    if (access) return ask(access.token);
    try {
      return await askWith();
    } catch (refusal) {
      if (!isRefusal(refusal) || !site.api) throw refusal;
      for await (const token of githubTokens(context)) {
        triedToken = true;
        try {
          return await askWith(token);
        } catch (error) {
          if (!isRefusal(error)) throw error;
        }
      }
      throw refusal;
    }
  }

  async function askRefs(options: Partial<HttpOptions> = {}): Promise<Refs> {
    const url = `${address}.git/info/refs?service=git-upload-pack`;
    const advertised = await withAccess((token) =>
      get(url, { ...options, headers: gitHeaders(token) }, (response) => parseAdvertisement(response, name)),
    );
    allowsFilters = Promise.resolve(advertised.allowsFilters);
    return advertised.refs;
  }

  /** Git with the token that is known to work, then with its own logins, then with the other tokens. */
  async function withGit<T>(use: (git: Repository) => Promise<T>): Promise<T> {
    async function* tokens(): AsyncIterable<string | undefined> {
      if (access?.token) yield access.token;
      yield undefined;
      if (!access && site.api && hasCode(failure, "REPOSITORY_NOT_FOUND")) yield* githubTokens(context);
    }
    let failure: unknown;
    for await (const token of tokens()) {
      const settings = token && {
        [`http.${site.url}/.extraHeader`]: `Authorization: ${gitHeaders(token).authorization}`,
        [`http.${site.url}/.followRedirects`]: "false",
      };
      try {
        const result = await use(throughGit(context, { name, url: `${address}.git`, settings: settings || undefined }));
        if (token) access ??= { token };
        return result;
      } catch (error) {
        if (!(error instanceof GitError) || hasCode(error, "DISK_FULL", "GIT_MISSING")) throw error;
        failure ??= error;
      }
    }
    throw failure;
  }

  /** Says what a refusal may mean, by what is known of the repository and of this machine. */
  function explain(failure: unknown, code: Code, problem: string): unknown {
    if (!isRefusal(failure)) return failure;
    const withoutGit = hasGit(context) ? "" : ". Git's own logins were not tried, as `git` is not on PATH";
    if (failure instanceof SignInPage) {
      const hint = `Check whether a proxy or AGENTPACK_GITHUB_URL answers in GitHub's place. ${accessHint()}${withoutGit}`;
      return new HttpError("REPOSITORY_NOT_FOUND", failure.message, { hint });
    }
    if (!access) {
      const hint = `Check the spelling. ${accessHint()}${withoutGit}`;
      return new HttpError(code, `${name} ${problem}, or is not public`, { hint });
    }
    if (failure.status === 404) {
      return new HttpError(code, `${name} ${problem}`, {
        hint: `Check the commit; a commit can vanish when its branch is rewritten${withoutGit && ". If it exists, install Git"}`,
      });
    }
    const refused = `${name} can be read, but its archive was refused with HTTP status ${failure.status}`;
    return withoutGit
      ? new HttpError("GIT_MISSING", `${refused}, and \`git\` is not on PATH`, { hint: "Install Git" })
      : new HttpError("HTTP_STATUS", refused, { hint: "Check that `git clone` works for this repository" });
  }

  function accessHint(): string {
    if (!site.api) return "The mirror in AGENTPACK_GITHUB_URL must have the repository";
    return triedToken
      ? "If it is private, no token from GITHUB_TOKEN, GH_TOKEN or `gh` has access to it"
      : "If it is private, run `gh auth login` or set GITHUB_TOKEN";
  }

  function onRetry(reason: string, pauseMs: number): void {
    const message = `${reason}; trying again in ${Math.ceil(pauseMs / 1000)} s`;
    if (pauseMs < NOTICEABLE_PAUSE_MS) reporter.debug(message);
    else reporter.info(message);
  }

  /** For a question that can go unanswered. */
  function ifAnswered<T>(answer: Promise<T>): Promise<T | undefined> {
    return answer.catch((error) => {
      if (!(error instanceof AgentpackError)) throw error;
      reporter.debug(error.message);
      return undefined;
    });
  }

  const archives: Archives = {
    fetch: (commit, consume) =>
      reporter
        .progress(`Downloading ${name} at ${commit.slice(0, 7)}`, async (update) => {
          const read = ({ body }: HttpResponse) => consume(metered(body, update));
          const id = encodeURIComponent(commit);
          // The web address is not made for tokens.
          const fetchWith = (token?: string) =>
            token
              ? get(`${site.api}/repos/${slug}/tarball/${id}`, { headers: { authorization: `Bearer ${token}` } }, read)
              : get(`${address}/archive/${id}.tar.gz`, {}, read);
          const token = access?.token;
          try {
            return await fetchWith(token);
          } catch (error) {
            if (!isRefusal(error) || token || !site.api) throw error;
            // A public repository refuses too, when it lacks the commit.
            if (!access) await askRefs();
            if (!access?.token) throw error;
            return fetchWith(access.token);
          }
        })
        .catch((error) => Promise.reject(explain(error, "COMMIT_NOT_FOUND", `has no commit ${commit}`))),
    async treeOf(commit, guess) {
      const { headers, body } = commitRequest(commit, guess);
      const ask = (token?: string) =>
        get(
          `${address}.git/git-upload-pack`,
          { headers: { ...headers, ...gitHeaders(token) }, body },
          parseTreeOfCommit,
        );
      return ifAnswered(withAccess(ask));
    },
    allowsFilters() {
      allowsFilters ??= ifAnswered(askRefs({ once: true })).then((refs) => (refs && allowsFilters) ?? false);
      return allowsFilters;
    },
  };

  return {
    name,
    address,
    archives,
    callGit: (call) => withGit((git) => git.callGit(call)),
    async listRefs() {
      try {
        return await reporter.progress(`Looking up ${name}`, () => askRefs());
      } catch (failure) {
        if (!(failure instanceof HttpError)) throw failure;
        // If Git fails too, the first failure is the one to report.
        return withGit((git) => git.listRefs()).catch((error) => {
          if (!(error instanceof GitError) || hasCode(error, "DISK_FULL")) throw error;
          reporter.debug(`${error.message}: ${error.details.git ?? error.hint}`);
          throw explain(failure, "REPOSITORY_NOT_FOUND", "does not exist");
        });
      }
    },
  };
}

export function githubSite(env: Env): Site {
  const url = (env.AGENTPACK_GITHUB_URL?.trim() || GITHUB.url).replace(/\/+$/, "");
  if (url.toLowerCase() === GITHUB.url) return GITHUB;
  if (/^https?:\/\/[^?#]+$/i.test(url) && URL.canParse(url)) return { url };
  // The value may hold a login, so it is not repeated.
  throw new AgentpackError("INVALID_SETTING", "AGENTPACK_GITHUB_URL is not an HTTP or HTTPS address", {
    hint: "Give the mirror's base address, such as https://mirror.example/github, or unset it",
  });
}

function gitHeaders(token: string | undefined): Record<string, string> {
  return token ? { authorization: basicAuthorization("x-access-token", token) } : {};
}

function isRefusal(error: unknown): error is HttpError {
  return error instanceof SignInPage || (error instanceof HttpError && REFUSALS.includes(error.status ?? 0));
}

/** Goes by the first bytes too, since a proxy's page may claim any type. */
async function unlessPage({ headers, body }: HttpResponse, name: string): Promise<HttpResponse> {
  const chunks = body[Symbol.asyncIterator]();
  const first = await chunks.next();
  const start = first.done ? "" : first.value.toString("utf8", 0, 256);
  const isPage = /^\s*</.test(start) || (start === "" && headers["content-type"]?.startsWith("text/html"));
  if (isPage) throw new SignInPage("BAD_ANSWER", `${name} was refused: the server answered with a sign-in page`);
  async function* all(): AsyncIterable<Buffer> {
    for (let next = first; !next.done; next = await chunks.next()) yield next.value;
  }
  return { headers, body: all() };
}

async function* metered(body: AsyncIterable<Buffer>, update: (detail: string) => void): AsyncIterable<Buffer> {
  let bytes = 0;
  for await (const chunk of body) {
    bytes += chunk.length;
    update(`${(bytes / 2 ** 20).toFixed(1)} MB`);
    yield chunk;
  }
}
