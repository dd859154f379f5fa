import { basename, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { sweepDrafts } from "../base/drafts.ts";
import { openText } from "../base/edit/text.ts";
import { isSwitchedOn } from "../base/env.ts";
import { AgentpackError } from "../base/errors.ts";
import { withFileLock } from "../base/file-lock.ts";
import type { Stamp } from "../base/stamps.ts";
import type { Context } from "../model/context.ts";
import { isDisabled, type Lock, type ResolvedPackage } from "../model/lock/lockfile.ts";
import { serversAsStored } from "../model/lock/read.ts";
import type { LockedServer } from "../model/lock/schema.ts";
import { formatLock } from "../model/lock/write.ts";
import { editManifest, type ManifestEdit } from "../model/manifest/edit.ts";
import { type Manifest, newManifestText, parseManifest, refuseManifest } from "../model/manifest/manifest.ts";
import { LOCK_FILE, MANIFEST_FILE, type Project } from "../model/project.ts";
import { describeChanges, type ResolveOptions, resolvePackages } from "../pipeline/resolve/resolve.ts";
import { findShadowed } from "../pipeline/resolve/shadow.ts";
import type { MergedServer } from "../pipeline/servers/describe.ts";
import { describeServerChanges, lockServers, type ServerPolicy } from "../pipeline/servers/records.ts";
import { openStore, type Store } from "../pipeline/store/store.ts";
import { pathHash } from "./bindings.ts";
import { type ProjectFile, readLock, readLockOrMend, readProjectFiles, replaceFiles } from "./files.ts";
import { noManifest } from "./find.ts";
import { rollBackUnfinishedRestore } from "./restore-journal.ts";
import { installScriptNotices, isLockable, mergeServers } from "./servers.ts";
import { refuseDefinitionWrite } from "./strict.ts";

/** `{}` follows the manifest, as `sync` and a launch do. */
export interface ProjectChange extends Omit<ResolveOptions, "move"> {
  /** A function picks the modules from the files as they are under the project's lock. */
  move?: ResolveOptions["move"] | ((manifest: Manifest, lock: Lock) => string[]);
  /** Says what to change in the manifest, which is created if there is none. A dependency that it sets is pinned anew. */
  edit?(manifest: Manifest, store: Store): Promise<ManifestEdit[]> | ManifestEdit[];
  /** By default, `relock` resolves new and changed servers, and moving all packages moves theirs too. */
  servers?: ServerPolicy;
  /** Mend a lock that has a merge conflict, and replace one that is unreadable. */
  replaceUnreadableLock?: boolean;
  /** `false` writes no project file and takes no lock. */
  write?: boolean;
  /** With `write: false`, bytes to read in place of the project's files. */
  instead?: Record<"manifest" | "lock", Buffer>;
}

export interface ProjectState {
  project: Project;
  manifest: Manifest;
  lock: Lock;
  /** The lock as the command found it. */
  previous: Lock;
  /** The packages to stage: the manifest's in its order, then those that they require. No shadowed skill is here. */
  packages: ResolvedPackage[];
  /** Of every mode. `lock.servers` has their records. */
  servers: MergedServer[];
  /** How `lock` differs from the file, one line for each package and server. */
  changes: string[];
  /** Already said once. A warm launch says them again. */
  warnings: string[];
  /** Of the manifest and the lock; valid once `withProject` has returned. */
  stamps: Stamp[];
}

/**
 * Under the project's lock in the home: reads both files, applies the edit in memory, resolves, verifies, runs
 * `use`, and only then writes both files. Any failure leaves their old bytes.
 */
export function withProject<T>(
  context: Context,
  project: Project,
  change: ProjectChange,
  use: (state: ProjectState) => Promise<T> | T,
): Promise<T> {
  const run = () => changeProject(context, project, change, use);
  return change.write === false ? run() : lockProject(context, project, run);
}

/** Several workspaces may share one root, so the lock goes by the root. Take it before any other. */
export function lockProject<T>(context: Context, project: Project, work: () => Promise<T> | T): Promise<T> {
  const { home, reporter } = context;
  const { root } = project;
  const sweepAndWork = () => {
    sweepDrafts(root, (name) => [MANIFEST_FILE, LOCK_FILE].some((file) => name.startsWith(`.${file}.`)));
    rollBackUnfinishedRestore(context, project);
    return work();
  };
  return withFileLock(join(home.state, "locks", `${pathHash(root)}.lock`), sweepAndWork, () =>
    reporter.info("Waiting for another agentpack command in this project"),
  );
}

async function changeProject<T>(
  context: Context,
  project: Project,
  change: ProjectChange,
  use: (state: ProjectState) => Promise<T> | T,
): Promise<T> {
  const store = openStore(context, project.root);
  const files = readProjectFiles(project);
  if (change.instead) [files.manifest.bytes, files.lock.bytes] = [change.instead.manifest, change.instead.lock];
  // Following a manifest that is not there would drop every pin.
  if (!files.manifest.bytes && change.relock && !change.edit) throw noManifest(project.root);
  const { manifest, edited, redeclared } = await readEditedManifest(project, files.manifest, change, store);
  for (const warning of manifest.warnings) context.reporter.warn(warning);
  const { lock: before, merge } = change.replaceUnreadableLock
    ? readLockOrMend(context, files.lock)
    : { lock: readLock(files.lock) };

  const asked = typeof change.move === "function" ? change.move(manifest, before) : change.move;
  const move = asked === "all" ? "all" : [...(asked ?? []), ...redeclared];
  const entries = merge?.entries ?? before.packages;
  const resolved = await resolvePackages(context, store, manifest, entries, { ...change, move });
  const isLockAsGiven = manifest.dependencies.length === 0 && !change.relock && files.lock.bytes;
  const lock: Lock = isLockAsGiven
    ? { ...before }
    : {
        ...before,
        // A folder's name differs between checkouts, so it must not replace a name that the lock has.
        name: manifest.name ?? (before.name || basename(project.root)),
        version: manifest.version,
        packages: resolved.map(({ locked }) => locked),
      };
  const packages = packagesToStage(context, resolved, lock, before).map((staged) => ({
    ...staged,
    include: manifest.dependencies.find(({ module }) => module === staged.module)?.include,
  }));
  const warnings = checkHashes(context, packages);

  const known = merge?.servers ?? before.servers;
  const servers = mergeServers(context, { project, manifest, packages }, before.servers);
  const lockable = servers.filter(({ source }) => isLockable(project, source));
  const policy = serverPolicy(change);
  if (!isLockAsGiven || manifest.servers.size > 0 || change.edit) {
    const records = await lockServers({ ...context, cwd: project.root }, lockable, known, policy);
    const isKept = ({ name, source }: LockedServer) =>
      !isLockable(project, source) && !records.some((now) => now.name === name);
    lock.servers = serversAsStored([...records, ...known.filter(isKept)]);
  }
  const resolvedServers = lock.servers.filter(({ name }) => policy.resolve === "all" || policy.resolve?.includes(name));
  for (const notice of installScriptNotices(manifest, resolvedServers)) context.reporter.warn(notice);
  for (const warning of warnings) context.reporter.warn(warning);
  const changes = [
    ...(merge?.explain(lock) ?? describeChanges(before.packages, lock.packages)),
    ...describeServerChanges(before.servers, lock.servers),
  ];
  if (change.frozen && formatLock(lock) !== formatLock(before)) throw frozenLock(files.lock, changes);
  if (project.isStrict && change.write !== false && (edited || merge || formatLock(lock) !== formatLock(before))) {
    refuseDefinitionWrite(project);
  }
  const state: ProjectState = {
    project,
    manifest,
    lock,
    previous: before,
    packages,
    servers,
    changes,
    warnings,
    stamps: [],
  };
  const result = await use(state);

  if (change.write !== false) {
    const lockText = formatLock(lock);
    // The manifest goes first: after a kill between the two, the next command makes the lock follow it.
    const replacements: [ProjectFile, Buffer][] = edited ? [[files.manifest, edited]] : [];
    if (merge || lockText !== formatLock(before)) replacements.push([files.lock, Buffer.from(lockText)]);
    replaceFiles(context.env, replacements);
    for (const line of changes) context.reporter.info(`${LOCK_FILE}: ${line}`);
  }
  state.stamps.push(files.manifest.stamp, files.lock.stamp);
  return result;
}

function serverPolicy({ relock, move, servers }: ProjectChange): ServerPolicy {
  return { resolve: relock ? "all" : undefined, move: move === "all", ...servers };
}

async function readEditedManifest(
  { root }: Project,
  { bytes }: ProjectFile,
  { edit }: ProjectChange,
  store: Store,
): Promise<{ manifest: Manifest; edited?: Buffer; redeclared: string[] }> {
  const { text, encode } = openText(bytes ?? Buffer.from(edit ? newManifestText(basename(root)) : ""), refuseManifest);
  const manifest = parseManifest(text);
  const edited = edit ? await editManifest(text, await edit(manifest, store)) : text;
  if (edited === text) return { manifest, redeclared: [] };
  const after = parseManifest(edited);
  const redeclared = after.dependencies.filter((now) =>
    manifest.dependencies.some((old) => old.module === now.module && !isDeepStrictEqual(old, now)),
  );
  return { manifest: after, edited: encode(edited), redeclared: redeclared.map(({ module }) => module) };
}

/** Leaves out disabled packages and shadowed skills, and says when a skill has just become one. */
function packagesToStage(
  { reporter }: Context,
  resolved: ResolvedPackage[],
  lock: Lock,
  before: Lock,
): ResolvedPackage[] {
  const enabled = resolved.filter(({ locked }) => !isDisabled(lock, locked));
  const shadowed = findShadowed(enabled.map(({ locked }) => locked));
  const known = findShadowed(before.packages);
  for (const [skill, plugin] of shadowed) {
    if (!known.has(skill)) reporter.info(`${skill} is shadowed: it stays locked, and ${plugin} delivers it`);
  }
  return enabled.filter(({ module }) => !shadowed.has(module));
}

function frozenLock({ bytes }: ProjectFile, changes: string[]): AgentpackError {
  const problem = bytes ? "would change" : "is missing";
  const lines = changes.length > 0 ? changes : ["the project's name or version differs"];
  return new AgentpackError("LOCK_FROZEN", `${LOCK_FILE} ${problem}, which --frozen forbids`, {
    details: Object.fromEntries(lines.map((line, index) => [`change ${index + 1}`, line])),
    hint: `Run \`agentpack lock\`, and commit ${LOCK_FILE}`,
  });
}

function checkHashes({ env }: Context, packages: ResolvedPackage[]): string[] {
  const unhashed = packages.filter(({ locked }) => !locked.contentHash);
  return unhashed.map(({ module }) => {
    const problem = `\`${module}\` has no content hash in ${LOCK_FILE}, so its files cannot be verified`;
    if (isSwitchedOn(env.AGENTPACK_REQUIRE_VERIFIED)) {
      throw new AgentpackError("UNVERIFIED", problem, { hint: "Run `agentpack lock` to record one" });
    }
    return `${problem}; run \`agentpack lock\` to record one`;
  });
}
