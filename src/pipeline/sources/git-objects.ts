// One commit's Git objects, in a temporary repository. Where the host allows filters, a file is fetched when it is needed.
import { appendFileSync, copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough, pipeline } from "node:stream";
import type { Env } from "../../base/env.ts";
import { hasCode } from "../../base/errors.ts";
import { ifExists } from "../../base/files.ts";
import { unique } from "../../base/values.ts";
import type { Context } from "../../model/context.ts";
import { gitFailure } from "./git-failure.ts";
import { type GitCall, GitError, runGit, startGit } from "./git-process.ts";
import type { Repository } from "./repository.ts";

/** Whether `git archive` heeds `export-ignore` and `export-subst`. */
export type Form = "exported" | "cloned";

export type GitObjects = Awaited<ReturnType<typeof fetchObjects>>;

const FORMS: Form[] = ["exported", "cloned"];
const EVERY_REF = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"];
const FETCH = ["fetch", "--progress", "--no-tags", "--no-recurse-submodules"];
const WITHOUT_FILES = "--filter=blob:none";

/** Fetches the one commit where the host allows that, else all history. `commit` may be abbreviated. */
export async function fetchObjects(
  context: Context,
  repository: Repository,
  commit: string,
  { dir, whole }: { dir: string; whole: boolean },
) {
  const label = `${repository.name} at ${commit.slice(0, 7)}`;
  const notFound = new GitError("COMMIT_NOT_FOUND", `${repository.name} has no commit ${commit}`, {
    hint: "Check the repository and the commit; a commit can vanish when its branch is rewritten",
  });
  if (!/^[0-9a-f]{4,40}$/i.test(commit)) throw notFound;

  // Git reads through repositories that only borrow the objects: in one that was fetched into, it would fetch what
  // is missing by itself, one file at a time and without our logins.
  for (const form of FORMS) createRepository(join(dir, form));
  writeFileSync(join(dir, "cloned", "info", "attributes"), "* -export-ignore -export-subst\n");
  const localCall = (form: Form, args: string[], input?: string) =>
    withoutSettings(context, join(dir, form), args, input);

  /** Gives the output of a command that reads what was fetched. */
  async function git(args: string[], input?: string): Promise<Buffer> {
    const result = await runGit(context, localCall("exported", args, input));
    if (!result.ok) throw gitFailure(repository.name, result, context.env);
    return result.bytes;
  }

  let fetches = 0;
  /** Each goes into a new repository, since Git holds on to a filter. */
  async function fetchCommit(options: string[], refs: string[]): Promise<string> {
    const name = `fetched-${++fetches}`;
    const gitDir = createRepository(join(dir, name));
    const args = (url: string) => [...FETCH, ...options, "--", url, ...refs];
    await repository.callGit({ gitDir, args, label: `Downloading ${label}` });
    for (const form of FORMS) appendFileSync(join(dir, form, "objects/info/alternates"), `../../${name}/objects\n`);
    ifExists(() => copyFileSync(join(gitDir, "shallow"), join(dir, "exported", "shallow")));
    return gitDir;
  }
  const fetchHistory = () => fetchCommit([], EVERY_REF);
  const fetchOne = (...options: string[]) => orElse(fetchCommit(["--depth=1", ...options], [commit]), fetchHistory);

  const gitDir = await (commit.length < 40 ? fetchHistory() : whole ? fetchOne() : fetchOne(WITHOUT_FILES));
  const present = new Set<string>();
  const [found, all] = await Promise.all([
    runGit(context, localCall("exported", ["rev-parse", "--verify", `${commit}^{commit}`])),
    git(["cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)"]),
  ]);
  if (!found.ok) throw notFound;
  for (const id of all.toString().split("\n")) present.add(id);

  let hasAllFiles = false;
  async function fetchAllFiles(): Promise<void> {
    await fetchOne();
    hasAllFiles = true;
  }

  async function fetchMissing(ids: string[]): Promise<void> {
    const missing = unique(ids).filter((id) => !present.has(id));
    if (hasAllFiles || missing.length === 0) return;
    // Having the commit must not pass for having its files.
    const options = ["-c", "fetch.negotiationAlgorithm=noop", ...FETCH, "--no-write-fetch-head", WITHOUT_FILES];
    const args = (url: string) => [...options, "--stdin", "--", url];
    const input = `${missing.join("\n")}\n`;
    // A host may allow filters, but no request for a single file.
    await orElse(repository.callGit({ gitDir, args, input, label: `Downloading files of ${label}` }), fetchAllFiles);
    for (const id of missing) present.add(id);
  }
  let lastFetch: Promise<unknown> = Promise.resolve();

  return {
    label,
    commit: found.stdout.trim(),
    git,
    /** Like `git`, for output of any size. Leaving the loop ends the command. */
    async *stream(form: Form, args: string[]): AsyncIterable<Buffer> {
      const { stdout, exit } = startGit(context, localCall(form, args));
      try {
        // Joined at once, as Node drops the unread output of a child that has ended. Failures come out of the iteration.
        yield* pipeline(stdout, new PassThrough(), () => {});
        const result = await exit;
        if (!result.ok) throw gitFailure(repository.name, result, context.env);
      } finally {
        stdout.destroy();
        await exit;
      }
    },
    /** One request for all that are missing. Calls take turns, as they write to one repository. */
    fetchBlobs(ids: string[]): Promise<void> {
      const turn = lastFetch.then(() => fetchMissing(ids));
      lastFetch = turn.catch(() => {});
      return turn;
    },
    /** The content of those that have at most `maxBytes`. They must have been fetched. */
    async readBlobs(ids: string[], maxBytes: number): Promise<Map<string, Buffer>> {
      const blobs = new Map<string, Buffer>();
      if (ids.length === 0) return blobs;
      const sizes = (await git(["cat-file", "--batch-check"], `${unique(ids).join("\n")}\n`)).toString();
      const small = [...sizes.matchAll(/^(\w+) blob (\d+)$/gm)].filter(([, , size]) => Number(size) <= maxBytes);
      const output = await git(["cat-file", "--batch"], small.map(([, id]) => `${id}\n`).join(""));
      let position = 0;
      for (const [header, id = "", size] of small) {
        const start = position + header.length + 1;
        blobs.set(id, output.subarray(start, start + Number(size)));
        position = start + Number(size) + 1;
      }
      return blobs;
    },
  };
}

/** What `git init --bare` makes, without a process. */
export function createRepository(gitDir: string): string {
  for (const folder of ["objects/info", "refs", "info"]) mkdirSync(join(gitDir, folder), { recursive: true });
  writeFileSync(join(gitDir, "HEAD"), "ref: refs/heads/main\n");
  writeFileSync(join(gitDir, "config"), "[core]\n\trepositoryformatversion = 0\n\tbare = true\n");
  return gitDir;
}

/** Without the user's settings: their line ends, filters and attributes would give each machine other bytes. */
export function withoutSettings({ env }: Context, gitDir: string, args: string[], input?: string): GitCall {
  const kept = Object.entries(env).filter(([name]) => !/^(GIT_CONFIG|GIT_\w+_PATHSPECS$|XDG_CONFIG_HOME$)/.test(name));
  const neutral: Env = { ...Object.fromEntries(kept), HOME: gitDir, GIT_CONFIG_NOSYSTEM: "1", GIT_ATTR_NOSYSTEM: "1" };
  return { gitDir, args: ["-c", "core.eol=lf", "--literal-pathspecs", ...args], env: neutral, input };
}

/** Tries the other way if the host, or an old Git, does not understand the first. */
function orElse<T>(first: Promise<string>, other: () => Promise<T>): Promise<string | T> {
  return first.catch((error) => (hasCode(error, "GIT_FAILED") ? other() : Promise.reject(error)));
}
