// Files that a commit keeps in Git LFS, through the user's `git lfs`.
import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, statSync } from "node:fs";
import { join } from "node:path";
import { readChunks } from "../../base/chunks.ts";
import { hasCode } from "../../base/errors.ts";
import { ifExists } from "../../base/files.ts";
import type { Context } from "../../model/context.ts";
import { checkLimit, limitsFrom } from "../../model/limits.ts";
import type { Clone } from "./clone.ts";
import { gitFailure } from "./git-failure.ts";
import { createRepository, withoutSettings } from "./git-objects.ts";
import { GitError, hasGit, runGit } from "./git-process.ts";

export interface LfsFile {
  /** On disk, and found to be what its pointer names. */
  file: string;
  size: number;
}

const POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\noid sha256:([0-9a-f]{64})\nsize (\d+)\n$/;
const POINTER_BYTES = 1024;

export async function hasLfs(context: Context): Promise<boolean> {
  return hasGit(context) && (await runGit(context, { gitDir: context.home.cache, args: ["lfs", "version"] })).ok;
}

/** The content of those of `paths` that are pointers. It comes from the repository's own host, whatever `.lfsconfig` says. */
export async function fetchLfsFiles(context: Context, clone: Clone, paths: string[]): Promise<Map<string, LfsFile>> {
  const pointers = [...(await clone.readSmall(paths, POINTER_BYTES))].flatMap(([path, bytes]) => {
    const [text, id, size] = POINTER.exec(bytes.toString()) ?? [];
    return text && id ? { path, text, id, size: Number(size) } : [];
  });
  if (pointers.length === 0) return new Map();
  if (!(await hasLfs(context)))
    throw new GitError("GIT_MISSING", "`git lfs` is not installed", { hint: "Install Git LFS" });
  const limits = limitsFrom(context.env);
  let bytes = 0;
  for (const { path, size } of pointers) {
    bytes += size;
    checkLimit(limits, "fileBytes", size, `${path} of ${clone.label}`);
    checkLimit(limits, "packageBytes", bytes, `the Git LFS content of ${clone.label}`);
  }

  // `git lfs fetch` takes all pointers of a commit in one request, so it gets a commit of only these.
  mkdirSync(clone.dir, { recursive: true });
  const gitDir = createRepository(mkdtempSync(join(clone.dir, "lfs-")));
  const script = [
    "commit refs/heads/main\ncommitter agentpack <> 0 +0000\ndata 0\n",
    ...pointers.map(({ text }, index) => `M 100644 inline ${index}\ndata ${text.length}\n${text}\n`),
  ];
  const made = await runGit(context, withoutSettings(context, gitDir, ["fast-import", "--quiet"], script.join("")));
  if (!made.ok) throw gitFailure(clone.repository.name, made, context.env);
  const storage = join(gitDir, "lfs");
  // Relative to the Git folder, since `git lfs` reads a `file:` remote under the same settings.
  const settings = ["lfs.storage=lfs", "lfs.forceprogress=true", "lfs.fetchrecentalways=false"];
  const args = (url: string) => [
    ...[...settings, `remote.origin.url=${url}`].flatMap((setting) => ["-c", setting]),
    ...["lfs", "fetch", "--include=", "--exclude=", "origin", "refs/heads/main"],
  ];
  const failed = (details = {}) =>
    new GitError("GIT_FAILED", `\`git lfs\` cannot fetch them from ${clone.repository.name}`, {
      details,
      hint: "Check that `git lfs pull` works in a clone",
    });
  await clone.repository
    .callGit({ gitDir, args, label: `Downloading Git LFS files of ${clone.label}` })
    .catch((error) => {
      // A file that the host lacks is "not found" too.
      throw error instanceof GitError && hasCode(error, "GIT_FAILED", "REPOSITORY_NOT_FOUND")
        ? failed(error.details)
        : error;
    });

  return new Map(
    pointers.map(({ path, id, size }) => {
      const file = join(storage, "objects", id.slice(0, 2), id.slice(2, 4), id);
      // The limits were checked against the pointer's size, which `git lfs` does not hold the host to.
      if (ifExists(() => statSync(file).size) !== size) throw failed();
      const hash = createHash("sha256");
      readChunks(file, (chunk) => hash.update(chunk));
      if (hash.digest("hex") !== id) throw failed();
      return [path, { file, size }];
    }),
  );
}
