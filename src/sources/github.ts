import type { Env } from "../base/env.ts";
import { AgentpackError } from "../base/errors.ts";
import { download, HttpError, type HttpResponse } from "../base/http.ts";
import type { Context } from "../model/context.ts";
import type { GithubSource } from "../model/source.ts";
import type { Repository } from "./repository.ts";
import { parseAdvertisement } from "./smart-http.ts";

/** GitHub answers a request for a private repository as it does one for a missing repository. */
const REFUSALS = [401, 403, 404];
const NOTICEABLE_PAUSE_MS = 1000;

/** Needs no token, no REST quota and no `git`. */
export function githubRepository({ env, reporter }: Context, { owner, repo }: GithubSource): Repository {
  const name = `github.com/${owner}/${repo}`;
  const address = `${baseUrl(env)}/${encodeURIComponent(owner)}/${encodeURIComponent(repo)}`;

  async function get<T>(path: string, consume: (response: HttpResponse) => Promise<T>, refused: () => Error) {
    try {
      return await download(address + path, { env, onRetry }, consume);
    } catch (error) {
      throw error instanceof HttpError && REFUSALS.includes(error.status ?? 0) ? refused() : error;
    }
  }

  function onRetry(reason: string, pauseMs: number): void {
    const message = `${reason}; trying again in ${Math.ceil(pauseMs / 1000)} s`;
    if (pauseMs < NOTICEABLE_PAUSE_MS) reporter.debug(message);
    else reporter.info(message);
  }

  return {
    name,
    address,
    listRefs: () =>
      reporter.progress(`Looking up ${name}`, () =>
        get(
          ".git/info/refs?service=git-upload-pack",
          (response) => parseAdvertisement(response, name),
          () =>
            new AgentpackError("REPOSITORY_NOT_FOUND", `${name} does not exist, or is not public`, {
              hint: "Check the spelling of the owner and the repository",
            }),
        ),
      ),
    fetchArchive: (commit, consume) =>
      reporter.progress(`Downloading ${name} at ${commit.slice(0, 7)}`, (update) =>
        get(
          `/archive/${encodeURIComponent(commit)}.tar.gz`,
          ({ body }) => consume(metered(body, update)),
          () =>
            new AgentpackError("COMMIT_NOT_FOUND", `${name} has no commit ${commit}, or is not public`, {
              hint: "Check the repository and the commit; a commit can vanish when its branch is rewritten",
            }),
        ),
      ),
  };
}

function baseUrl(env: Env): string {
  const url = env.AGENTPACK_GITHUB_URL?.trim() || "https://github.com";
  if (/^https?:\/\/[^?#]+$/i.test(url) && URL.canParse(url)) return url.replace(/\/+$/, "");
  // The value may hold a login, so it is not repeated.
  throw new AgentpackError("INVALID_SETTING", "AGENTPACK_GITHUB_URL is not an HTTP or HTTPS address", {
    hint: "Give the mirror's base address, such as https://mirror.example/github, or unset it",
  });
}

async function* metered(body: AsyncIterable<Buffer>, update: (detail: string) => void): AsyncIterable<Buffer> {
  let bytes = 0;
  for await (const chunk of body) {
    bytes += chunk.length;
    update(`${(bytes / 2 ** 20).toFixed(1)} MB`);
    yield chunk;
  }
}
