import { posix } from "node:path";
import { plural } from "../base/text.ts";
import { asRecord, asString } from "../base/values.ts";
import type { Item, PackageContent } from "../model/items.ts";
import { checkLimit, type Limits, limitsFrom } from "../model/limits.ts";
import { OVERLAY } from "../model/selectors.ts";
import type { Tree } from "../model/tree.ts";
import { layoutOf } from "./detect.ts";
import { discover } from "./discover.ts";
import { readDocuments } from "./documents.ts";
import { find, findFile, indexTree } from "./files.ts";
import { findDocuments } from "./find-documents.ts";
import { readHooks } from "./hooks.ts";
import {
  BARE_SKILL,
  CATALOGS,
  GEMINI_MANIFEST,
  OVERLAY_LAYOUT,
  PLUGIN,
  PORTABLE_MANIFESTS,
  SKILL_FILE,
  VENDOR_MANIFESTS,
} from "./layouts.ts";
import { type Config, manifestText, readConfigs, readManifests, requiredPlugins } from "./manifests.ts";
import { readNpmDependencies } from "./npm-dependencies.ts";
import { findPiExtensions } from "./pi-extensions.ts";
import { listSome, type Reading } from "./reading.ts";
import { readLanguageServers, readMcpServers } from "./servers.ts";
import { findWorktreeSpecs } from "./worktree-specs.ts";

/** The names at the top of `.agents/`, or of `.agents/<agent>/`, that belong to the overlay. */
export const OVERLAY_ENTRIES = ["skills", "commands", "agents", "rules", "hooks", "mcp.json", "AGENTS.md", "CLAUDE.md"];

/**
 * Turns a package of any layout into neutral items, in a stable order. What is unusable is skipped
 * with a warning. Only a package with too many items or hook handlers is refused, with `LIMIT_EXCEEDED`.
 */
export function readPackage(tree: Tree, module: string, limits: Limits = limitsFrom({})): PackageContent {
  const reading = startReading(tree, module, limits);
  reading.layout = layoutOf(reading);
  const manifests = readManifests(reading);
  const name = manifestText(manifests, "name") ?? (module.split(/[/#]/).findLast(Boolean) || module);
  const items = readItems(reading, manifests, name);
  const extensions = findPiExtensions(reading, manifests);
  const worktreeSpecs = findWorktreeSpecs(reading.root);
  warnOfOmissions(reading, items.length + extensions.length + worktreeSpecs.length);
  return {
    name,
    ...describePackage(reading, manifests, items),
    items,
    extensions,
    worktreeSpecs,
    requiredPlugins: requiredPlugins(manifests),
    missing: [...reading.missing],
    npm: readNpmDependencies(reading),
    hookWarnings: reading.hookWarnings,
    warnings: [...reading.warnings],
  };
}

/** Reads a project's `.agents/` folder, or one agent's folder in it, like a package. It may be empty. */
export function readOverlay(tree: Tree, limits: Limits = limitsFrom({})): PackageContent {
  const reading = { ...startReading(tree, OVERLAY, limits), layout: OVERLAY_LAYOUT };
  const items = readItems(reading, [], OVERLAY);
  return { name: OVERLAY, items, missing: [], hookWarnings: reading.hookWarnings, warnings: [...reading.warnings] };
}

function startReading(tree: Tree, module: string, limits: Limits): Reading {
  return { tree, root: indexTree(tree), module, layout: PLUGIN, limits, warnings: new Set(), missing: new Set() };
}

function readItems(reading: Reading, manifests: Config[], name: string): Item[] {
  const { limits, module } = reading;
  const documents = findDocuments(reading, manifests, name);
  checkLimit(limits, "items", documents.flat().length, module);
  const items: Item[] = [
    ...documents.flatMap((candidates) => readDocuments(reading, candidates)),
    ...readAllHooks(reading, manifests),
    ...readMcpServers(reading, readConfigs(reading, manifests, "mcpServers")),
    ...readLanguageServers(reading, readConfigs(reading, manifests, "lspServers")),
  ];
  checkLimit(limits, "items", items.length, module);
  warnOfBrokenLinks(reading);
  return items;
}

function readAllHooks(reading: Reading, manifests: Config[]): Item[] {
  const earlier = reading.warnings.size;
  const hooks = readHooks(reading, readConfigs(reading, manifests, "hooks"));
  if (reading.warnings.size > earlier) reading.hookWarnings = [...reading.warnings].slice(earlier);
  return hooks;
}

function describePackage(reading: Reading, manifests: Config[], [first]: Item[]) {
  if (reading.layout === BARE_SKILL && first?.kind === "skill") {
    const { version, metadata, license } = first.fields;
    return {
      version: asString(version ?? asRecord(metadata).version),
      description: first.description,
      license: asString(license),
    };
  }
  // Where the published manifest has no version, those that the store generates from it make one up.
  const isVersioned = manifests.every(({ path, data }) => data.version || !VENDOR_MANIFESTS.includes(path));
  return {
    version: isVersioned ? manifestText(manifests, "version") : undefined,
    description: manifestText(manifests, "description"),
    license: manifestText(manifests, "license"),
  };
}

function warnOfBrokenLinks({ tree, root, warnings }: Reading): void {
  const broken = tree.entries.filter(({ type, path }) => type === "link" && !find(root, path)).map(({ path }) => path);
  if (broken.length > 0) warnings.add(`Skipped ${plural(broken.length, "link")} to nothing: ${listSome(broken)}`);
}

function warnOfOmissions(reading: Reading, count: number): void {
  const { root, module, warnings, missing } = reading;
  if (reading.layout === BARE_SKILL) {
    const unread = [GEMINI_MANIFEST, ...PORTABLE_MANIFESTS].find((path) => findFile(root, path));
    if (unread) warnings.add(`${unread} is not read, as the ${SKILL_FILE} beside it makes the package one skill`);
    const starts = PLUGIN.folders.skill ?? [];
    const nested = discover(reading, "skill", starts, "").flatMap(({ folder }) => folder?.path || []);
    if (nested[0]) {
      const example = module.includes("/") ? `, as in \`agentpack add ${posix.join(module, nested[0])}\`` : "";
      warnings.add(
        `The root skill holds more skills (${listSome(nested)}); add each by its path to use it alone${example}`,
      );
    }
  }

  if (count === 0) warnings.add(explainEmptiness(reading));
  for (const path of missing) {
    if (path.startsWith("node_modules/"))
      warnings.add(`${path} is skipped, as a package's npm dependencies are not installed`);
    else if (count > 0 && /\.(?:json|[cm]?[jt]s)$/.test(path)) warnings.add(`${path} is declared, but does not exist`);
  }
}

function explainEmptiness({ root, missing }: Reading): string {
  if (missing.size > 0)
    return `The package is empty at this commit: it declares ${listSome(missing)}, but has no such path`;
  if (findFile(root, ".app.json")) {
    return "Nothing in the package is portable: .app.json names a hosted connector, which only its vendor's apps can use";
  }
  const catalog = CATALOGS.find((path) => findFile(root, path));
  if (catalog) return `Nothing in the package is portable: ${catalog} is a catalog, so add its plugins with --plugin`;
  return "Nothing in the package is portable: it has no usable skill, command, subagent, rule, hook or server";
}
