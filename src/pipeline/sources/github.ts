import type { Code } from "../../base/codes.ts";
import type { Env } from "../../base/env.ts";
import { AgentpackError, hasCode } from "../../base/errors.ts";
import { download, HttpError, type HttpResponse } from "../../base/http.ts";
import { basicAuthorization } from "../../base/network-settings.ts";
import type { Context } from "../../model/context.ts";
import { type GithubSource, repositoryName } from "../../model/source.ts";
import { throughGit } from "./git.ts";
import { GitError } from "./git-process.ts";
import { githubToken } from "./github-token.ts";
import type { Repository } from "./repository.ts";
import { parseAdvertisement } from "./smart-http.ts";

export interface Site {
  url: string;
  /** A mirror never gets the token. */
  isMirror: boolean;
}

const GITHUB = "https://github.com";
const REFS_PATH = ".git/info/refs?service=git-upload-pack";
/** GitHub answers a request for a private repository as it does one for a missing repository. */
const REFUSALS = [401, 403, 404];
const NOTICEABLE_PAUSE_MS = 1000;

/** Tries anonymously, then with a token, then `git`. A public repository needs neither, and no REST quota. */
export function githubRepository(context: Context, source: GithubSource, site = githubSite(context.env)): Repository {
  const { env, reporter } = context;
  const name = repositoryName(source);
  const address = `${site.url}/${encodeURIComponent(source.owner)}/${encodeURIComponent(source.repo)}`;
  let isPublic: boolean | undefined;
  /** Set once the repository has turned out not to be public. */
  let authorization: string | undefined;

  async function get<T>(path: string, consume: (response: HttpResponse) => Promise<T>): Promise<T> {
    const headers = authorization === undefined ? undefined : { authorization };
    try {
      return await download(address + path, { env, headers, onRetry }, consume);
    } catch (error) {
      if (!isRefusal(error) || headers || site.isMirror) throw error;
      // A public repository refuses too, when it lacks the commit.
      isPublic ??= path !== REFS_PATH && (await answersAnonymously());
      const token = isPublic ? undefined : await githubToken(context);
      if (token === undefined) throw error;
      authorization = basicAuthorization("x-access-token", token);
      return get(path, consume);
    }
  }

  function answersAnonymously(): Promise<boolean> {
    return download(address + REFS_PATH, { env, onRetry }, async () => true).catch((error) =>
      isRefusal(error) ? false : Promise.reject(error),
    );
  }

  /** If Git fails too, the first failure is the one to report. */
  async function fallBack<T>(failure: unknown, use: (git: Repository) => Promise<T>, refused: () => Error): Promise<T> {
    if (!(failure instanceof HttpError)) throw failure;
    const withToken = {
      [`http.${site.url}/.extraHeader`]: `Authorization: ${authorization}`,
      [`http.${site.url}/.followRedirects`]: "false",
    };
    for (const settings of authorization ? [withToken, undefined] : [undefined]) {
      try {
        return await use(throughGit(context, { name, url: `${address}.git`, settings }));
      } catch (error) {
        if (!(error instanceof GitError) || hasCode(error, "COMMIT_NOT_FOUND", "DISK_FULL")) throw error;
        reporter.debug(`${error.message}: ${error.details.git ?? error.hint}`);
      }
    }
    throw isRefusal(failure) ? refused() : failure;
  }

  function accessHint(): string {
    if (site.isMirror) return "Check the spelling, and that the mirror in AGENTPACK_GITHUB_URL has the repository";
    return authorization
      ? "Check the spelling. If it is private, the token from GITHUB_TOKEN, GH_TOKEN or `gh` has no access to it"
      : "Check the spelling. If it is private, run `gh auth login` or set GITHUB_TOKEN";
  }

  function onRetry(reason: string, pauseMs: number): void {
    const message = `${reason}; trying again in ${Math.ceil(pauseMs / 1000)} s`;
    if (pauseMs < NOTICEABLE_PAUSE_MS) reporter.debug(message);
    else reporter.info(message);
  }

  const refusal = (code: Code, problem: string) => () =>
    new AgentpackError(code, `${name} ${problem}, or is not public`, { hint: accessHint() });

  return {
    name,
    address,
    listRefs: () =>
      reporter
        .progress(`Looking up ${name}`, () => get(REFS_PATH, (response) => parseAdvertisement(response, name)))
        .catch((error) => fallBack(error, (git) => git.listRefs(), refusal("REPOSITORY_NOT_FOUND", "does not exist"))),
    fetchArchive: (commit, consume) =>
      reporter
        .progress(`Downloading ${name} at ${commit.slice(0, 7)}`, (update) =>
          get(`/archive/${encodeURIComponent(commit)}.tar.gz`, ({ body }) => consume(metered(body, update))),
        )
        .catch((error) =>
          fallBack(
            error,
            (git) => git.fetchArchive(commit, consume),
            refusal("COMMIT_NOT_FOUND", `has no commit ${commit}`),
          ),
        ),
  };
}

export function githubSite(env: Env): Site {
  const url = (env.AGENTPACK_GITHUB_URL?.trim() || GITHUB).replace(/\/+$/, "");
  if (/^https?:\/\/[^?#]+$/i.test(url) && URL.canParse(url)) return { url, isMirror: url.toLowerCase() !== GITHUB };
  // The value may hold a login, so it is not repeated.
  throw new AgentpackError("INVALID_SETTING", "AGENTPACK_GITHUB_URL is not an HTTP or HTTPS address", {
    hint: "Give the mirror's base address, such as https://mirror.example/github, or unset it",
  });
}

function isRefusal(error: unknown): boolean {
  return error instanceof HttpError && REFUSALS.includes(error.status ?? 0);
}

async function* metered(body: AsyncIterable<Buffer>, update: (detail: string) => void): AsyncIterable<Buffer> {
  let bytes = 0;
  for await (const chunk of body) {
    bytes += chunk.length;
    update(`${(bytes / 2 ** 20).toFixed(1)} MB`);
    yield chunk;
  }
}
