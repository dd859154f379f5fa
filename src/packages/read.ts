import { posix } from "node:path";
import { plural } from "../base/text.ts";
import { asRecord, asString } from "../base/values.ts";
import type { Item, PackageContent } from "../model/items.ts";
import { checkLimit, type Limits, limitsFrom } from "../model/limits.ts";
import { OVERLAY } from "../model/selectors.ts";
import type { Tree } from "../model/tree.ts";
import { findContextFiles } from "./context-files.ts";
import { discover, type Found } from "./discover.ts";
import { readDocuments } from "./documents.ts";
import { find, findFile, indexTree } from "./files.ts";
import { readHooks } from "./hooks.ts";
import {
  BARE_SKILL,
  CATALOGS,
  type DocumentKind,
  LAYOUTS,
  LIST_KEYS,
  OVERLAY_LAYOUT,
  PLUGIN,
  SKILL_FILE,
} from "./layouts.ts";
import {
  type Config,
  declaredPaths,
  hasOnlyListedItems,
  manifestText,
  readConfigs,
  readManifests,
} from "./manifests.ts";
import { listSome, type Reading } from "./reading.ts";
import { readLanguageServers, readMcpServers } from "./servers.ts";

/** The names at the top of `.agents/`, or of `.agents/<agent>/`, that belong to the overlay. */
export const OVERLAY_ENTRIES = ["skills", "commands", "agents", "rules", "hooks", "mcp.json", "AGENTS.md", "CLAUDE.md"];

/**
 * Turns a package of any layout into neutral items, in a stable order. What is unusable is skipped
 * with a warning. Only a package with too many items or hook handlers is refused, with `LIMIT_EXCEEDED`.
 */
export function readPackage(tree: Tree, module: string, limits: Limits = limitsFrom({})): PackageContent {
  const root = indexTree(tree);
  const layout = LAYOUTS.find(({ markers }) => markers.some((path) => findFile(root, path))) ?? PLUGIN;
  const reading: Reading = { tree, root, module, layout, limits, warnings: new Set(), missing: new Set() };
  const manifests = readManifests(reading);
  const name = manifestText(manifests, "name") ?? (module.split(/[/#]/).findLast(Boolean) || module);
  const items = readItems(reading, manifests, name);
  warnOfOmissions(reading, items);
  return { name, ...describePackage(reading, manifests, items), items, warnings: [...reading.warnings] };
}

/** Reads a project's `.agents/` folder, or one agent's folder in it, like a package. It may be empty. */
export function readOverlay(tree: Tree, limits: Limits = limitsFrom({})): PackageContent {
  const reading: Reading = {
    tree,
    root: indexTree(tree),
    module: OVERLAY,
    layout: OVERLAY_LAYOUT,
    limits,
    warnings: new Set(),
    missing: new Set(),
  };
  const items = readItems(reading, [], OVERLAY);
  return { name: OVERLAY, items, warnings: [...reading.warnings] };
}

function readItems(reading: Reading, manifests: Config[], name: string): Item[] {
  const { limits, module } = reading;
  const documents = findDocuments(reading, manifests, name);
  checkLimit(limits, "items", documents.flat().length, module);
  const items: Item[] = [
    ...documents.flatMap((candidates) => readDocuments(reading, candidates)),
    ...readHooks(reading, readConfigs(reading, manifests, "hooks")),
    ...readMcpServers(reading, readConfigs(reading, manifests, "mcpServers")),
    ...readLanguageServers(reading, readConfigs(reading, manifests, "lspServers")),
  ];
  checkLimit(limits, "items", items.length, module);
  warnOfBrokenLinks(reading);
  return items;
}

/** One list per kind. */
function findDocuments(reading: Reading, manifests: Config[], name: string): Found[][] {
  const onlyListed = hasOnlyListedItems(reading, manifests);
  return (Object.keys(LIST_KEYS) as DocumentKind[]).map((kind) => {
    const defaults = onlyListed ? [] : (reading.layout.folders[kind] ?? []).map((path) => ({ path }));
    const found = discover(reading, kind, [...defaults, ...declaredPaths(reading, manifests, LIST_KEYS[kind])], name);
    if (kind === "rule") return [...findContextFiles(reading, reading.layout.contextFiles ?? []), ...found];
    const rootSkill = kind === "skill" && !onlyListed && findFile(reading.root, SKILL_FILE);
    if (!rootSkill || found.some(({ file }) => file === rootSkill)) return found;
    if (found.length === 0) return discover(reading, kind, [{ path: "." }], name);
    reading.warnings.add(
      `${SKILL_FILE} is skipped, as the plugin has other skills and does not list "." in \`skills\``,
    );
    return found;
  });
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
  const isVersioned = manifests.every(({ data }) => data.version);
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

function warnOfOmissions(reading: Reading, items: Item[]): void {
  const { module, warnings, missing } = reading;
  if (reading.layout === BARE_SKILL) {
    const starts = (PLUGIN.folders.skill ?? []).map((path) => ({ path }));
    const nested = discover(reading, "skill", starts, "").flatMap(({ folder }) => folder?.path || []);
    if (nested[0]) {
      const example = module.includes("/") ? `, as in \`agentpack add ${posix.join(module, nested[0])}\`` : "";
      warnings.add(
        `The root skill holds more skills (${listSome(nested)}); add each by its path to use it alone${example}`,
      );
    }
  }

  if (items.length === 0) warnings.add(explainEmptiness(reading));
  else for (const path of missing) if (path.endsWith(".json")) warnings.add(`${path} is declared, but does not exist`);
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
