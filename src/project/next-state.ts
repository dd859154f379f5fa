// The steps from the two files of a project to its next state. None of them writes a project file.

import { basename } from "node:path";
import { isSwitchedOn } from "../base/env.ts";
import { AgentpackError } from "../base/errors.ts";
import type { Context } from "../model/context.ts";
import { type Diagnostic, reportWarnings, warning } from "../model/diagnostic.ts";
import { isDisabled, type Lock, type ResolvedPackage } from "../model/lock/lockfile.ts";
import { serversAsStored } from "../model/lock/read.ts";
import type { LockedServer } from "../model/lock/schema.ts";
import { formatLock } from "../model/lock/write.ts";
import type { Manifest } from "../model/manifest/manifest.ts";
import { LOCK_FILE, type Project } from "../model/project.ts";
import type { Merge } from "../pipeline/resolve/mend.ts";
import { describeChanges, type ResolveOptions, resolvePackages } from "../pipeline/resolve/resolve.ts";
import { findShadowed } from "../pipeline/resolve/shadow.ts";
import { describeServerChanges, lockServers, type ServerPolicy } from "../pipeline/servers/records.ts";
import { openStore, type Store } from "../pipeline/store/store.ts";
import { type EditedManifest, type ManifestEditor, readEditedManifest } from "./edit-manifest.ts";
import { type ProjectFile, readLock, readLockOrMend } from "./files.ts";
import { noManifest } from "./find.ts";
import { installScriptWarnings, isLockable, mergeServers } from "./servers.ts";
import type { ProjectState } from "./state.ts";

/** `{}` follows the manifest, as `sync` and a launch do. */
export interface ProjectChange extends Omit<ResolveOptions, "move"> {
  edit?: ManifestEditor;
  /** A function picks the modules from the files as they are under the project's lock. */
  move?: ResolveOptions["move"] | ((manifest: Manifest, lock: Lock) => string[]);
  /** By default, `relock` resolves new and changed servers, and moving all packages moves theirs too. */
  servers?: ServerPolicy;
  /** Mend a lock that has a merge conflict, and replace one that is unreadable. */
  replaceUnreadableLock?: boolean;
}

export type ProjectFiles = Record<"manifest" | "lock", ProjectFile>;

export interface NextState {
  state: ProjectState;
  /** The manifest comes first: after a kill between the two, the next command makes the lock follow it. */
  writes: [file: ProjectFile, content: Buffer][];
}

/** What the files say, once the edit is applied. */
interface Declared extends EditedManifest {
  project: Project;
  previous: Lock;
  merge?: Merge;
  /** The manifest declares no package, so a lock that came by itself stays as it is. */
  isLockAlone: boolean;
}

export async function nextState(
  context: Context,
  project: Project,
  files: ProjectFiles,
  change: ProjectChange,
): Promise<NextState> {
  const store = openStore(context, project.root);
  const declared = await readDeclared(context, store, project, files, change);
  const { manifest, edited, previous, merge } = declared;
  const { lock: withPackages, packages } = await lockPackages(context, store, declared, change);
  const warnings = checkHashes(context, packages);
  const { records, servers } = await lockProjectServers(context, declared, packages, change);
  reportWarnings(context.reporter, warnings);

  const lock = { ...withPackages, servers: records };
  const changes = [
    ...(merge?.explain(lock) ?? describeChanges(previous.packages, lock.packages)),
    ...describeServerChanges(previous.servers, lock.servers),
  ];
  const lockText = formatLock(lock);
  const hasChanged = lockText !== formatLock(previous);
  if (change.frozen && hasChanged) throw frozenLock(files.lock, changes);

  const writes: NextState["writes"] = edited ? [[files.manifest, edited]] : [];
  if (merge || hasChanged) writes.push([files.lock, Buffer.from(lockText)]);
  return { state: { project, manifest, lock, previous, packages, servers, changes, warnings, stamps: [] }, writes };
}

async function readDeclared(
  context: Context,
  store: Store,
  project: Project,
  files: ProjectFiles,
  { edit, relock, replaceUnreadableLock }: ProjectChange,
): Promise<Declared> {
  // Following a manifest that is not there would drop every pin.
  if (!files.manifest.bytes && relock && !edit) throw noManifest(project.root);
  const read = await readEditedManifest(project, files.manifest, edit, store);
  reportWarnings(context.reporter, read.manifest.warnings);
  const { lock, merge } = replaceUnreadableLock ? readLockOrMend(context, files.lock) : { lock: readLock(files.lock) };
  const isLockAlone = read.manifest.dependencies.length === 0 && !relock && !!files.lock.bytes;
  return { ...read, project, previous: lock, merge, isLockAlone };
}

async function lockPackages(context: Context, store: Store, declared: Declared, change: ProjectChange) {
  const { project, manifest, redeclared, previous, merge, isLockAlone } = declared;
  const asked = typeof change.move === "function" ? change.move(manifest, previous) : change.move;
  const move = asked === "all" ? "all" : [...(asked ?? []), ...redeclared];
  const resolved = await resolvePackages(context, store, manifest, merge?.entries ?? previous.packages, {
    ...change,
    move,
  });
  const lock: Lock = isLockAlone
    ? previous
    : {
        ...previous,
        // A folder's name differs between checkouts, so it must not replace a name that the lock has.
        name: manifest.name ?? (previous.name || basename(project.root)),
        version: manifest.version,
        packages: resolved.map(({ locked }) => locked),
      };
  const packages = packagesToStage(context, resolved, lock, previous).map((staged) => ({
    ...staged,
    include: manifest.dependencies.find(({ module }) => module === staged.module)?.include,
  }));
  return { lock, packages };
}

async function lockProjectServers(
  context: Context,
  declared: Declared,
  packages: ResolvedPackage[],
  change: ProjectChange,
) {
  const { project, manifest, previous, merge, isLockAlone } = declared;
  const servers = mergeServers(context, { project, manifest, packages }, previous.servers);
  const policy: ServerPolicy = {
    resolve: change.relock ? "all" : undefined,
    move: change.move === "all",
    ...change.servers,
  };
  let records = previous.servers;
  if (!isLockAlone || manifest.servers.size > 0 || change.edit) {
    const known = merge?.servers ?? previous.servers;
    const lockable = servers.filter(({ source }) => isLockable(project, source));
    const locked = await lockServers({ ...context, cwd: project.root }, lockable, known, policy);
    const isKept = ({ name, source }: LockedServer) =>
      !isLockable(project, source) && !locked.some((now) => now.name === name);
    records = serversAsStored([...locked, ...known.filter(isKept)]);
  }
  const resolved = records.filter(({ name }) => policy.resolve === "all" || policy.resolve?.includes(name));
  reportWarnings(context.reporter, installScriptWarnings(manifest, resolved));
  return { servers, records };
}

/** Leaves out disabled packages and shadowed skills, and reports each skill that is newly shadowed. */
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

function checkHashes({ env }: Context, packages: ResolvedPackage[]): Diagnostic[] {
  const unhashed = packages.filter(({ locked }) => !locked.contentHash);
  return unhashed.map(({ module }) => {
    const problem = `\`${module}\` has no content hash in ${LOCK_FILE}, so its files cannot be verified`;
    const hint = "Run `agentpack lock` to record one";
    if (isSwitchedOn(env.AGENTPACK_REQUIRE_VERIFIED)) throw new AgentpackError("UNVERIFIED", problem, { hint });
    return warning("UNVERIFIED_PACKAGE", problem, hint);
  });
}
