// Reads a project's packages and applies a mode: everything about a plan that is the same for all agents.
import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { sha256 } from "../base/hash.ts";
import type { Context } from "../model/context.ts";
import type { Item, PackageContent } from "../model/items.ts";
import { limitsFrom } from "../model/limits.ts";
import type { Manifest } from "../model/manifest.ts";
import type { Inventory, Placed, PlannedFile, StagedPackage } from "../model/plan.ts";
import { MANIFEST_FILE, type Project } from "../model/project.ts";
import { findMode, OVERLAY, type Selection, selectionOf } from "../model/selectors.ts";
import type { VerifiedTree } from "../model/tree.ts";
import { readPackage } from "../packages/read.ts";
import { type Offer, settleClashes } from "../plan/clashes.ts";
import { entriesAt } from "../plan/copies.ts";
import type { Layout } from "./layout.ts";

export interface Sources {
  project: Project;
  manifest: Manifest;
  packages: { module: string; tree: VerifiedTree }[];
}

export interface ModeInventory extends Inventory {
  mode: string;
  packages: SelectedPackage[];
  /** Stands for everything that the items were made from. */
  digest: string;
  warnings: string[];
}

export interface SelectedPackage extends StagedPackage {
  content: PackageContent;
  source: VerifiedTree;
}

export function takeInventory(context: Context, sources: Sources, layout: Layout, mode: string): ModeInventory {
  const selection = selectionOf(findMode(sources.manifest.modes, mode));
  const limits = limitsFrom(context.env);
  const warnings: string[] = [];
  const packages = sources.packages.map(({ module, tree }) =>
    select(module, tree, readPackage(tree, module, limits), selection, layout),
  );
  for (const { module, content } of packages)
    warnings.push(...content.warnings.map((warning) => `${module}: ${warning}`));

  const offers: Offer[] = [
    ...packages.flatMap((from) =>
      from.content.items.filter((item) => isSelected(item, selection)).map((item) => ({ item, from })),
    ),
    ...manifestServers(sources, layout).filter(({ item }) => selection.server(item.name)),
  ];
  const { items, displaced } = settleClashes(offers, {
    haveSameFiles: (a, b) => digestOfSkill(a, packages) === digestOfSkill(b, packages),
    warn: (message) => warnings.push(message),
  });
  const isSwitchedOff = (item: Placed) =>
    item.kind === "mcp" && sources.manifest.servers.get(item.name)?.disabled && item.package === MANIFEST_FILE;

  const parts = [
    limits,
    [...sources.manifest.servers],
    sources.project.root,
    offers.map(({ item, from }) => [from.tree.dir, item.kind, item.name]),
  ];
  return {
    mode,
    items: items.filter((item) => !isSwitchedOff(item)),
    displaced: displaced.filter(({ by }) => !isSwitchedOff(by)),
    packages: packages.filter((from) => offers.some((offer) => offer.from === from)),
    digest: sha256(JSON.stringify(parts)),
    warnings,
  };
}

/** The files of a package's staged copy. */
export function filesOfPackage({ tree, source }: SelectedPackage): PlannedFile[] {
  return tree.entries.map((entry) =>
    entry.type === "link"
      ? { path: entry.path, linkTo: entry.target }
      : { path: entry.path, copyOf: join(source.dir, entry.path), executable: entry.executable },
  );
}

function select(
  module: string,
  source: VerifiedTree,
  content: PackageContent,
  selection: Selection,
  layout: Layout,
): SelectedPackage {
  const entries = source.entries.filter(({ path }) => selection.file(module, path));
  const listing = entries.map((entry) => `${entry.path}\0${entry.type === "file" && entry.executable}\0`).join("");
  const dir = join(layout.trees, sha256(`${module}\0${source.contentHash}\0${listing}`).slice(0, 12));
  return { module, name: content.name, tree: { dir, entries }, dataDir: dataDirOf(module, layout), content, source };
}

function isSelected(item: Item, selection: Selection): boolean {
  // Servers can be defined in several files, so one path stands for them all.
  if (item.kind === "mcp")
    return selection.server(item.name) && (item.package === OVERLAY || selection.file(item.package, "mcp.json"));
  return selection.file(item.package, item.kind === "lsp" ? ".lsp.json" : item.path);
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
