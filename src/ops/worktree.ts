import { existsSync, realpathSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { findAgentByName, loadWorktreeTools } from "../agents/registry.ts";
import { type Checkout, findCheckout } from "../base/checkouts.ts";
import { isSwitchedOn } from "../base/env.ts";
import { AgentpackError, usageError } from "../base/errors.ts";
import { unique } from "../base/values.ts";
import type { Context } from "../model/context.ts";
import { MANIFEST_FILE, type Project } from "../model/project.ts";
import { DEFAULT_MODE, findMode, OVERLAY, selectionOf } from "../model/selectors.ts";
import { PROJECT_SPECS, type WorktreeFinding, type WorktreeTool } from "../model/worktree.ts";
import { NOTHING_HELD } from "../owned/claims.ts";
import { commitWrites, refuseConflicts } from "../owned/commit.ts";
import { reconcile } from "../owned/reconcile.ts";
import { standingOf } from "../trust/approvals.ts";
import { type Consent, TRUST_SWITCH } from "../trust/review.ts";
import { worktreeSubjects } from "../trust/worktree-subjects.ts";
import { type Changes, planChanges } from "../worktree/changes.ts";
import { type Imported, importSpec } from "../worktree/import.ts";
import { describeFinding, lintSpecs } from "../worktree/lint.ts";
import { mergeSpecs, type Setting } from "../worktree/merge.ts";
import { notesFor } from "../worktree/notes.ts";
import { aloneIn, isSetUp, markSetUp, runCommands } from "../worktree/run.ts";
import { packageSpecs, projectSpecs } from "../worktree/sources.ts";
import { readSpec, type Spec } from "../worktree/spec.ts";
import { findProject, type Places } from "./find-project.ts";
import { lockProject, type ProjectState, withProject } from "./project.ts";
import { sourcesOf } from "./sync.ts";
import { requireApproval } from "./trust.ts";

export interface SpecOptions {
  mode?: string;
  targets?: string[];
}

export interface SyncOptions extends SpecOptions {
  force?: boolean;
  /** Without it nothing is written. */
  consent?: Consent;
}

export interface Synced {
  tools: string[];
  hasSpecs: boolean;
  changes: Changes;
  notes: string[];
  warnings: WorktreeFinding[];
}

export interface RunOptions extends Places {
  mode?: string;
  once?: boolean;
  consent: Consent;
}

export type RunOutcome = "done" | "no commands" | "already set up" | "main checkout";

interface Loaded {
  state: ProjectState;
  specs: Spec[];
  known: WorktreeTool[];
}

export async function lintWorktree(
  context: Context,
  project: Project,
  options: SpecOptions,
): Promise<WorktreeFinding[]> {
  const loaded = await loadSpecs(context, project, options.mode);
  return lintSpecs(loaded.specs, enabledTools(context, loaded, options));
}

export function syncWorktree(context: Context, project: Project, options: SyncOptions): Promise<Synced> {
  async function sync(): Promise<Synced> {
    const loaded = await loadSpecs(context, project, options.mode);
    const { state, specs, known } = loaded;
    const enabled = enabledTools(context, loaded, options);
    const warnings = refuseErrors(lintSpecs(specs, enabled));
    // Only the manifest's list says that a tool is no longer wanted.
    const isListed = !options.targets && state.manifest.worktreeTargets;
    const retired = isListed ? known.filter((tool) => !enabled.includes(tool)) : [];
    const changes = planChanges(project.workspace, specs, enabled, retired);
    if (options.force) changes.conflicts = changes.conflicts.filter(({ isWholeFile }) => !isWholeFile);
    if (options.consent) {
      refuseWorktreeConflicts(changes);
      const settings = enabled.flatMap(({ id }) => mergeSpecs(specs, id).settings);
      const foreign = changes.writes.length > 0 ? settings.filter(({ spec }) => spec.origin !== OVERLAY) : [];
      approve(context, state, foreign, options.consent);
      commitWrites(changes);
    }
    const tools = enabled.map(({ id }) => id);
    return { tools, hasSpecs: specs.length > 0, changes, warnings, notes: notesFor(specs, enabled, known) };
  }
  return options.consent ? lockProject(context, project, sync) : sync();
}

export function refuseWorktreeConflicts({ conflicts }: Changes): void {
  const tools = unique(conflicts.flatMap(({ tool, isImportable }) => (isImportable ? [tool] : [])));
  const imports = tools.map((tool) => `\`agentpack worktree import ${tool}\``).join(" and ");
  const keep = imports ? `Keep what it says with ${imports}` : `Move what you want to keep into ${PROJECT_SPECS}/`;
  const canForce = conflicts.some(({ isWholeFile }) => isWholeFile);
  refuseConflicts(conflicts, canForce ? `${keep}, or replace it with --force` : "Correct that entry, then sync again");
}

/** `isEnabled` says whether a plain `sync` covers the tool. */
export async function importWorktree(
  context: Context,
  project: Project,
  name: string,
): Promise<Imported & { isEnabled: boolean }> {
  const loaded = await loadSpecs(context, project);
  const [tool] = enabledTools(context, loaded, { targets: [name] });
  const imported = importSpec(project.workspace, tool, loaded.known);
  const claim = { file: imported.file, bytes: Buffer.from(imported.text), executable: false };
  const changes = reconcile(project.workspace, NOTHING_HELD, [claim]);
  refuseConflicts(changes.conflicts, "Move it away, then import again");
  commitWrites(changes);

  const { replaced } = mergeSpecs((await loadSpecs(context, project)).specs, tool.id);
  const clashes = replaced
    .filter(({ setting, by }) => [setting.spec.file, by.spec.file].includes(imported.file))
    .map(({ setting, by }) => `\`${by.key}\` of ${by.spec.file} replaces that of ${setting.spec.file}`);
  const isEnabled = loaded.state.manifest.worktreeTargets?.includes(tool.id) ?? tool.isDefault === true;
  return { ...imported, notes: [...imported.notes, ...clashes], isEnabled };
}

export async function setUpWorktree(context: Context, path: string, options: RunOptions): Promise<RunOutcome> {
  const checkout = requireCheckout(context, path);
  if (options.once && checkout.root === checkout.mainRoot) return "main checkout";
  return aloneIn(context, checkout, async () => {
    if (options.once && isSetUp(checkout)) return "already set up";
    const keys = process.platform === "win32" ? ["setup-windows", "setup"] : ["setup"];
    const commands = await approvedCommands(context, checkout, path, keys, options);
    if (commands.length === 0) return "no commands";
    markSetUp(checkout, false);
    await runCommands(context, checkout, commands);
    markSetUp(checkout, true);
    return "done";
  });
}

export async function cleanUpWorktree(context: Context, path: string, options: RunOptions): Promise<RunOutcome> {
  const checkout = requireCheckout(context, path);
  const commands = await approvedCommands(context, checkout, path, ["cleanup"], options);
  await runCommands(context, checkout, commands);
  markSetUp(checkout, false);
  return commands.length > 0 ? "done" : "no commands";
}

function requireCheckout({ cwd, env }: Context, path: string): Checkout {
  const dir = resolve(cwd, path);
  const checkout = findCheckout(dir, env);
  if (checkout) return checkout;
  throw new AgentpackError("NO_WORKTREE", `${dir} ${existsSync(dir) ? "is not in a Git checkout" : "does not exist"}`, {
    hint: "Give the folder that `git worktree add` made, and check that Git is installed",
  });
}

/** Those of the first of `keys` that is set. */
async function approvedCommands(
  context: Context,
  checkout: Checkout,
  path: string,
  keys: string[],
  options: RunOptions,
): Promise<string[]> {
  const loaded = await loadSpecsOf(context, checkout, path, options);
  refuseErrors(lintSpecs(loaded.specs, []));
  const { settings } = mergeSpecs(loaded.specs);
  const chosen = keys.flatMap((key) => settings.filter((setting) => setting.key === key)).slice(0, 1);
  approve(context, loaded.state, chosen, options.consent);
  return chosen.flatMap(({ value }) => value as string[]);
}

async function loadSpecsOf(context: Context, checkout: Checkout, path: string, options: RunOptions): Promise<Loaded> {
  const { root, mainRoot } = checkout;
  const loadAt = (cwd: string) => loadSpecs(context, findProject({ ...context, cwd }, options, "any"), options.mode);
  // A project in a subfolder is at the same place in every checkout, also when the user names only the worktree.
  const named = relative(root, realpathSync.native(resolve(context.cwd, path)));
  const here = findCheckout(context.cwd, context.env);
  const folder = named || (here?.mainRoot === mainRoot ? relative(here.root, realpathSync.native(context.cwd)) : "");
  const within = (top: string) => (existsSync(join(top, folder)) ? join(top, folder) : top);

  const own = await loadAt(within(root));
  if (own.specs.length > 0 || root === mainRoot) return own;
  // Specs that are not committed yet, or are ignored, are missing from a new worktree.
  const main = await loadAt(within(mainRoot));
  if (main.specs.length > 0) context.reporter.info(`This worktree has no specs; using those of ${mainRoot}`);
  return main;
}

async function loadSpecs(context: Context, project: Project, mode = DEFAULT_MODE): Promise<Loaded> {
  const known = await loadWorktreeTools();
  const ids = known.map(({ id }) => id);
  return withProject(context, project, { write: false }, (state) => {
    const selection = selectionOf(findMode(state.manifest.modes, mode));
    const sources = [...packageSpecs(state.packages, selection), ...projectSpecs(project.workspace)];
    return { state, known, specs: sources.map((source) => readSpec(source, ids)) };
  });
}

function enabledTools(
  { reporter }: Context,
  { state, known }: Loaded,
  { targets }: SpecOptions,
): [WorktreeTool, ...WorktreeTool[]] {
  const names =
    targets ?? state.manifest.worktreeTargets ?? known.flatMap(({ id, isDefault }) => (isDefault ? id : []));
  const ids = names.map((name) => findAgentByName(name)?.id ?? name);
  const [first, ...rest] = known.filter(({ id }) => ids.includes(id));
  const unsupported = ids.filter((name) => !known.some(({ id }) => id === name));
  const where = targets ? "" : ` in \`[worktree] targets\` of ${MANIFEST_FILE}`;
  const problem = `${unsupported.join(", ")}${where}: unsupported, with no worktree files that agentpack knows`;
  // An agent without such files may well be in a team's list. Any other name is a slip.
  if (!first || !unsupported.every(findAgentByName)) {
    const hint = `Use any of: ${known.map(({ id }) => id).join(", ")}`;
    throw usageError(unsupported.length > 0 ? problem : `no tool is named${where}`, hint);
  }
  if (unsupported.length > 0) reporter.warn(problem);
  return [first, ...rest];
}

/** Gives the warnings. */
function refuseErrors(findings: WorktreeFinding[]): WorktreeFinding[] {
  if (findings.every(({ severity }) => severity === "warning")) return findings;
  throw new AgentpackError(
    "WORKTREE_INVALID",
    ["the specs have errors", ...findings.map(describeFinding)].join("\n  "),
    {
      hint: "Correct them, then run the command again. Nothing was written or run",
    },
  );
}

function approve(context: Context, state: ProjectState, settings: Setting[], consent: Consent): void {
  if (settings.length === 0 || isSwitchedOn(context.env[TRUST_SWITCH])) return;
  const pending = worktreeSubjects(sourcesOf(context, state)).filter(
    (subject) =>
      settings.some(({ spec }) => spec.origin === subject.origin) && !standingOf(context.home, subject).approval,
  );
  requireApproval(context, state.project, pending, consent);
}
