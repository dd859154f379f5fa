// Reads a project's packages and applies a mode: everything about a plan that does not depend on an agent's ways.
import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { isSwitchedOff } from "../base/env.ts";
import { sha256 } from "../base/hash.ts";
import { unique } from "../base/values.ts";
import type { Context } from "../model/context.ts";
import type { Extension, Item, McpServer, PackageContent } from "../model/items.ts";
import { limitsFrom } from "../model/limits.ts";
import type { Lock } from "../model/lockfile.ts";
import type { Manifest } from "../model/manifest.ts";
import type { Inventory, Placed, PlannedFile, ServerPin, StagedPackage } from "../model/plan.ts";
import { MANIFEST_FILE, type Project } from "../model/project.ts";
import { findMode, OVERLAY, type Selection, selectionOf } from "../model/selectors.ts";
import { findRecord } from "../model/server-record.ts";
import { explainMiss, findTarget, type Targets } from "../model/targets.ts";
import type { Tree, TreeEntry, VerifiedTree } from "../model/tree.ts";
import { find, indexTree } from "../packages/files.ts";
import { readOverlay, readPackage } from "../packages/read.ts";
import { type Offer, settleClashes } from "../plan/clashes.ts";
import { entriesAt } from "../plan/copies.ts";
import type { Layout } from "./layout.ts";
import { type NpmInstall, npmLinkOf, withNpmInstall } from "./npm-install.ts";
import { OVERLAY_SWITCH, type Overlay } from "./overlay.ts";
import { decidingPath, listTargets, selectablePath } from "./targets.ts";

export interface Sources {
  project: Project;
  manifest: Manifest;
  lock: Pick<Lock, "servers">;
  packages: { module: string; tree: VerifiedTree }[];
  overlay: Overlay;
}

export interface ModeInventory {
  mode: string;
  /** Those that have a selected item or extension. */
  packages: SelectedPackage[];
  /** The same for every agent that has no folder of its own in the overlay. */
  forAgent(agent: string): Inventory;
  /** Stands for everything that the items were made from. */
  digest: string;
  warnings: string[];
}

export interface ReadPackage {
  module: string;
  /** Set for the overlay's folder of one agent. */
  agent?: string;
  content: PackageContent;
  source: VerifiedTree;
}

export interface SelectedPackage extends StagedPackage, ReadPackage {
  items: Item[];
  extensions: Extension[];
  npmInstall?: NpmInstall;
}

/** The lock, the approval and the plan of one command all read the same packages. */
const contents = new WeakMap<VerifiedTree, Map<string, PackageContent>>();

export function takeInventory(context: Context, sources: Sources, layout: Layout, mode: string): ModeInventory {
  const selection = selectionOf(findMode(sources.manifest.modes, mode));
  const all = readPackages(context, sources).map((read) => select(read, selection, sources.overlay, layout));
  const packages = all
    .filter(({ items, extensions }) => items.length + extensions.length > 0)
    .map((staged) => withNpmInstall(staged, context.home, layout));
  const servers = manifestServers(sources, layout).filter(({ item }) => selection.server(item.name));
  const warnings = [
    ...sources.overlay.warnings,
    ...strayWarnings(context, sources, [mode]),
    ...all.flatMap(({ module, content }) => content.warnings.map((warning) => `${module}: ${warning}`)),
    ...packages.flatMap(({ module, extensions }) =>
      extensions.map(({ agent }) => `${module}: its extensions are code for ${agent}, and reach no other agent`),
    ),
  ];

  function settle(agent: string | undefined): Inventory {
    const offering = packages.filter((from) => from.agent === undefined || from.agent === agent);
    const extensions = offering.flatMap((from) =>
      from.extensions.map((extension) => ({ ...extension, path: join(from.tree.dir, extension.path) })),
    );
    const offers = offering.flatMap((from) => from.items.map((item): Offer => ({ item, from })));
    const { items, displaced } = settleClashes([...offers, ...servers], {
      haveSameFiles: (a, b) => digestOfSkill(a, packages) === digestOfSkill(b, packages),
      warn: (message) => warnings.push(message),
      records: sources.lock.servers,
    });
    for (const item of items) if (item.kind === "mcp") item.pin = pinOf(item, sources);
    const isOn = (item: Placed) => item.package !== MANIFEST_FILE || !sources.manifest.servers.get(item.name)?.disabled;
    return { items: items.filter(isOn), displaced: displaced.filter(({ by }) => isOn(by)), extensions };
  }

  const common = settle(undefined);
  const special = new Map(packages.flatMap(({ agent }) => (agent ? [[agent, settle(agent)]] : [])));
  const parts = [
    limitsFrom(context.env),
    sources.project.root,
    [...sources.manifest.servers].filter(([name]) => selection.server(name)),
    [common, ...special.values()].map(({ items }) => items.flatMap(({ pin }) => pin ?? [])),
    packages.map(({ tree, items }) => [tree.dir, items.map(({ kind, name }) => `${kind} ${name}`)]),
  ];
  return {
    mode,
    packages,
    forAgent: (agent) => special.get(agent) ?? common,
    digest: sha256(JSON.stringify(parts)),
    warnings: unique(warnings),
  };
}

export function targetsOf(context: Context, sources: Sources): Targets {
  return listTargets(readPackages(context, sources), sources.manifest, sources.overlay);
}

/** One for each selector of those modes that matches nothing. */
export function strayWarnings(context: Context, sources: Sources, modes: string[]): string[] {
  const isOverlayOff = isSwitchedOff(context.env[OVERLAY_SWITCH]);
  let targets: Targets | undefined;
  return modes.flatMap((name) => {
    const { enable, disable } = findMode(sources.manifest.modes, name);
    return [...enable, ...disable].flatMap((selector) => {
      targets ??= targetsOf(context, sources);
      if (findTarget(targets, selector) || (isOverlayOff && selector.startsWith(OVERLAY))) return [];
      const { problem, hint } = explainMiss(targets, selector);
      return `mode \`${name}\`: ${problem}. ${hint}`;
    });
  });
}

export function contentOf({ env }: Context, { module, tree }: Sources["packages"][number]): PackageContent {
  const content = contents.get(tree)?.get(module) ?? readPackage(tree, module, limitsFrom(env));
  contents.set(tree, (contents.get(tree) ?? new Map()).set(module, content));
  return content;
}

/** The packages in manifest order, then the overlay. */
export function readPackages(
  context: Context,
  { packages, overlay }: Pick<Sources, "packages" | "overlay">,
): ReadPackage[] {
  const limits = limitsFrom(context.env);
  return [
    ...packages.map(({ module, tree }) => ({ module, source: tree, content: contentOf(context, { module, tree }) })),
    ...overlay.parts.map(({ agent, tree }) => ({
      module: OVERLAY,
      agent,
      source: tree,
      content: readOverlay(tree, limits),
    })),
  ];
}

/** The files of a package's staged copy. */
export function filesOfPackage({ tree, source, npmInstall }: SelectedPackage): PlannedFile[] {
  const files = tree.entries.map((entry) =>
    entry.type === "link"
      ? { path: entry.path, linkTo: entry.target }
      : { path: entry.path, copyOf: join(source.dir, entry.path), executable: entry.executable },
  );
  return [...files, ...npmLinkOf({ npmInstall })];
}

function select(read: ReadPackage, selection: Selection, overlay: Overlay, layout: Layout): SelectedPackage {
  const { module, agent, source, content } = read;
  const isOn = (path: string) => selection.file(module, selectablePath(read, overlay, path));
  const entries = withoutCutLinks(
    source,
    source.entries.filter(({ path }) => isOn(path)),
  );
  const listing = entries.map((entry) => `${entry.path}\0${entry.type === "file" && entry.executable}\0`).join("");
  const identity = `${module}\0${agent}`;
  const name = layout.namesTreesByPackage
    ? `${posix
        .basename(module)
        .replace(/[^\w-]/g, "")
        .slice(0, 30)}-${sha256(identity).slice(0, 6)}`
    : sha256(`${identity}\0${source.contentHash}\0${listing}`).slice(0, 12);
  const dir = join(layout.trees, name);
  const items = content.items.filter(
    (item) => isOn(decidingPath(item)) && (item.kind !== "mcp" || selection.server(item.name)),
  );
  const extensions = content.extensions?.filter(({ path }) => isOn(path)) ?? [];
  return { ...read, name: content.name, tree: { dir, entries }, dataDir: dataDirOf(module, layout), items, extensions };
}

/** A link to what the mode leaves out goes with it. */
function withoutCutLinks(source: Tree, entries: TreeEntry[]): TreeEntry[] {
  if (entries.length === source.entries.length || entries.every(({ type }) => type === "file")) return entries;
  const root = indexTree({ dir: source.dir, entries });
  return entries.filter(({ type, path }) => type === "file" || find(root, path));
}

function manifestServers({ project, manifest }: Sources, layout: Layout): Offer[] {
  const tree = { dir: project.root, entries: [] };
  const from: StagedPackage = {
    module: MANIFEST_FILE,
    name: "project",
    tree,
    dataDir: dataDirOf(MANIFEST_FILE, layout),
  };
  return [...manifest.servers].map(([name, { definition }]) => ({
    item: { kind: "mcp", name, package: MANIFEST_FILE, path: MANIFEST_FILE, definition },
    from,
  }));
}

function pinOf({ name, definition }: McpServer, { lock, manifest }: Sources): ServerPin | undefined {
  const record = findRecord(lock.servers, name, definition);
  return record && { record, runsScripts: manifest.installScripts.includes(record.name) };
}

function dataDirOf(module: string, layout: Layout): string {
  return join(layout.pluginData, ...module.split("/").map((segment) => segment.replace(/[^\w.-]|^\.+$/g, "_")));
}

function digestOfSkill(skill: Placed, packages: SelectedPackage[]): string {
  const source = packages.find((known) => known === skill.from)?.source.dir ?? "";
  const dir = skill.kind === "skill" ? skill.dir : skill.path;
  return sha256(
    ...entriesAt(skill.from.tree, dir)
      .filter(({ path }) => path !== skill.path)
      .map(
        (entry) =>
          `${posix.relative(dir, entry.path)}\0${sha256(entry.type === "file" ? readFileSync(join(source, entry.path)) : entry.target)}`,
      ),
  );
}
