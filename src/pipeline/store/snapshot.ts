import { createHash } from "node:crypto";
import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { readChunks } from "../../base/chunks.ts";
import { AgentpackError } from "../../base/errors.ts";
import { draftOwner, ifExists } from "../../base/files.ts";
import { sha256 } from "../../base/hash.ts";
import { type Stamp, stampOf } from "../../base/stamps.ts";
import type { Context } from "../../model/context.ts";
import { limitsFrom } from "../../model/limits.ts";
import type { FileEntry, VerifiedTree } from "../../model/package/tree.ts";
import { cacheKey, type PathSource } from "../../model/source.ts";
import { type DirectoryContent, readDirectory } from "../sources/directory.ts";
import { withWorkspace } from "../sources/workspace.ts";
import { type Candidate, cachedMarks, hashesOf, publish, verifyCached } from "./cache.ts";
import { type CatalogEntry, readableEntries } from "./catalog.ts";
import { parseContentHash } from "./content-hash.ts";
import { applyDefinition, entryNotFound, findDefinition } from "./definition.ts";
import { copyFile, createDraft, type Draft, executablesOf, finishDraft } from "./draft.ts";
import { warnOfDroppedLinks } from "./extract.ts";
import { CATALOGS, ROOT_MARKERS } from "./markers.ts";
import { normalise } from "./normalise.ts";
import { overviewOfFolder } from "./overview.ts";

export interface SnapshotRequest {
  /** The project's folder. */
  root: string;
  module: string;
  source: PathSource;
  known: { commit: string; contentHash?: string } | undefined;
  repair: boolean;
}

const PROJECT_FILES = ["agentpack.toml", "pack.lock"];

/** Copies a folder into the cache, unless the cache holds what it held when `known` was recorded and still does. */
export async function takeSnapshot(
  context: Context,
  { root, module, source, known, repair }: SnapshotRequest,
): Promise<{ tree: VerifiedTree; commit: string }> {
  const written = resolve(root, source.dir);
  const dir = realFolder(written, module);
  const limits = limitsFrom(context.env);
  const content = readDirectory(dir, { label: module, limits, isExcluded: ownFiles(context, root) });
  // A link on the way to the folder can be pointed elsewhere.
  const stamps = written === dir ? content.stamps : [stampOf(written), ...content.stamps];
  const isDefined = source.plugin !== undefined || !content.files.some(({ path }) => ROOT_MARKERS.includes(path));
  const definition = isDefined ? definitionOf(context, dir, source, stamps) : undefined;
  if (source.plugin && !definition) throw entryNotFound(module, source.plugin);
  const result = (tree: VerifiedTree, commit: string) => ({
    commit,
    tree: { ...tree, stamps: [...stamps, ...tree.stamps] },
  });
  // A folder's commit covers names and bytes. The rest of what shapes its tree is added here.
  const shape = content.files.map((file) => `${+file.source.executable}${+(file.path !== file.source.path)}`).join("");
  const keyOf = (commit: string) => sha256(cacheKey(source, commit), shape, module, definition?.manifest() ?? "");

  const currentCommit = () => commitOf(content, (file, observe) => readChunks(join(dir, file.path), observe));

  if (context.leavesNoTrace) {
    const commit = currentCommit();
    if (commit !== known?.commit) {
      throw new AgentpackError("LOCK_STALE", `the files of \`${module}\` differ from what pack.lock records`, {
        hint: "Run `agentpack lock`, and commit pack.lock",
      });
    }
    const hash = hashesOf(context, keyOf(commit)).find((hash) => hash === (known.contentHash ?? hash));
    const cached = hash && verifyCached(context, hash, { module, commit }, false);
    if (cached) return result(cached, commit);
    throw new AgentpackError("NOT_CACHED", `not in the cache: ${module}`, { hint: "Run `agentpack sync` to copy it" });
  }

  if (known?.contentHash && hashesOf(context, keyOf(known.commit)).includes(known.contentHash)) {
    const commit = currentCommit();
    const cached = commit === known.commit && verifyCached(context, known.contentHash, { module, commit }, repair);
    if (cached) return result(cached, commit);
  }

  return withWorkspace(context, (workspace) => {
    const draft = createDraft({ module, limits, workspace });
    const commit = commitOf(content, (file, observe, path) =>
      copyFile(draft, join(dir, file.path), { ...file, path }, observe),
    );
    draft.resolvedLinks = content.files.some((file) => file.path !== file.source.path);
    warnOfDroppedLinks(context.reporter, module, content.droppedLinks);
    if (definition) applyDefinition(draft, definition, source);
    const candidate = hashSnapshot(context, normalise(draft), commit === known?.commit ? known.contentHash : undefined);
    return result(publish(context, candidate, keyOf(commit), { module, commit }), commit);
  });
}

/** The entry for `dir` in the nearest catalog at or above it, within its repository. */
function definitionOf(
  { env, reporter }: Context,
  dir: string,
  source: PathSource,
  stamps: Stamp[],
): CatalogEntry | undefined {
  const limits = limitsFrom(env);
  for (let base = dir; ; base = dirname(base)) {
    const catalogs = overviewOfFolder(base, limits).catalogs.filter(
      ({ file }) => source.plugin || CATALOGS.includes(file),
    );
    stamps.push(...catalogs.map(({ file }) => stampOf(join(base, file))));
    const entries = readableEntries(catalogs, base, { limits, reporter });
    const definition = findDefinition(entries, relative(base, dir).replaceAll(sep, "/"), source);
    if (definition || dirname(base) === base || existsSync(join(base, ".git"))) return definition;
  }
}

function realFolder(path: string, module: string): string {
  const real = ifExists(() => realpathSync.native(path));
  if (real && statSync(real).isDirectory()) return real;
  const problem = real ? "is a file, not a folder" : "does not exist";
  throw new AgentpackError("PACKAGE_NOT_FOUND", `the path of \`${module}\` ${problem}: ${path}`, {
    hint: "Give the package's folder; a path in agentpack.toml is relative to that file",
  });
}

/** A dependency may be the project's folder, or hold it or the home. What we write must not change its hash. */
function ownFiles({ home, env, cwd }: Context, root: string): (path: string) => boolean {
  const staging = env.AGENTPACK_STAGING_ROOT ? [resolve(cwd, env.AGENTPACK_STAGING_ROOT)] : [];
  const project = realOrPlanned(root);
  const folders = [home.root, home.cache, home.state, ...staging].map(realOrPlanned);
  const own = new Set([...folders, ...PROJECT_FILES.map((name) => join(project, name))]);
  return (path) => own.has(path) || draftOwner(basename(path)) !== undefined;
}

function realOrPlanned(path: string): string {
  const real = ifExists(() => realpathSync.native(path));
  return real ?? (dirname(path) === path ? path : join(realOrPlanned(dirname(path)), basename(path)));
}

/** `read` passes each file's bytes on, so that a copy and its commit come from the same read. */
function commitOf(
  { files }: DirectoryContent,
  read: (file: FileEntry, observe: (chunk: Buffer) => void, path: string) => void,
): string {
  const hash = createHash("sha256");
  for (const { path, source } of files) {
    hash.update(`${path}\0`);
    read(source, (chunk) => hash.update(chunk), path);
  }
  return hash.digest("hex").slice(0, 40);
}

/**
 * A locked hash stays while it is true of the folder, even if its prefix is an older one. A v1 hash is true whatever
 * is executable, but its cached tree is not: after a `chmod` the package needs a hash that tells.
 */
function hashSnapshot(context: Context, draft: Draft, locked: string | undefined): Candidate {
  if (locked === undefined) return finishDraft(draft);
  const before = parseContentHash(locked).scheme === "v1" ? cachedMarks(context, locked)?.executables : undefined;
  const chmodded = before !== undefined && before.join("\0") !== executablesOf(draft).join("\0");
  const candidate = chmodded ? undefined : finishDraft(draft, locked);
  return candidate?.contentHash === locked ? candidate : finishDraft(draft);
}
