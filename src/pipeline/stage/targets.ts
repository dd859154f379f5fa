import { posix } from "node:path";
import { compareUtf8 } from "../../base/text.ts";
import type { Manifest } from "../../model/manifest/manifest.ts";
import { pathSelector, SERVER_PATHS, serverSelector } from "../../model/manifest/selectors.ts";
import type { Target, Targets } from "../../model/manifest/targets.ts";
import type { PackageContent } from "../../model/package/content.ts";
import type { Item } from "../../model/package/items.ts";
import type { Part } from "../../model/package/parts.ts";
import type { Tree } from "../../model/package/tree.ts";
import { MANIFEST_FILE } from "../../model/project.ts";
import type { Scope } from "../../model/scope.ts";
import { find, indexTree } from "../read/files.ts";
import type { Overlay } from "./overlay.ts";

interface Offering {
  scope: Scope;
  module: string;
  agent?: string;
  content: PackageContent;
  source: Tree;
}

/** Everything that a selector can name, whatever the mode. */
export function listTargets(offerings: Offering[], manifest: Manifest, overlay: Overlay): Targets {
  const targets: Targets = { packages: [], servers: [], bySelector: new Map(), links: new Map() };
  for (const offering of offerings) addPackage(targets, offering, overlay);
  for (const name of manifest.servers.keys()) addServer(targets, name, MANIFEST_FILE);
  const byPlace = (a: Target, b: Target) =>
    Number(a.type === "file") - Number(b.type === "file") || compareUtf8(a.name, b.name);
  for (const { children } of targets.bySelector.values()) children.sort(byPlace);
  targets.servers.sort(byPlace);
  return targets;
}

/** The path by which a mode judges an item. */
export function decidingPath(item: Item | Part): string {
  return item.kind === "mcp" || item.kind === "lsp" ? SERVER_PATHS[item.kind] : item.path;
}

/** The path by which selectors know a file: its real one, counted from the root of the package or the overlay. */
export function selectablePath({ scope, agent }: Offering, overlay: Overlay, path: string): string {
  if (scope !== "overlay") return path;
  const seen = agent ? `${agent}/${path}` : path;
  return overlay.realPaths.get(seen) ?? seen;
}

function addPackage(targets: Targets, offering: Offering, overlay: Overlay): void {
  const { module, content, source } = offering;
  const at = (path: string, type: Target["type"]) => ensurePath(targets, module, path, type);
  const real = (path: string) => selectablePath(offering, overlay, path);
  at("", "package").description = content.description;

  const root = indexTree(source);
  for (const { type, path } of source.entries) {
    if (type === "file") at(real(path), "file");
    const behind = type === "link" && find(root, path);
    if (behind) targets.links.set(pathSelector(module, path), pathSelector(module, behind.path));
  }
  if (offering.scope === "overlay") {
    for (const [seen, path] of overlay.realPaths)
      targets.links.set(pathSelector(module, seen), pathSelector(module, path));
  }
  for (const item of content.items) {
    const file = at(real(decidingPath(item)), "file");
    const owner = (item.kind === "skill" && file.parent) || file;
    owner.items.push({ kind: item.kind, name: item.name, description: "slug" in item ? item.description : undefined });
    if (item.kind === "mcp") addServer(targets, item.name, module);
  }
}

function ensurePath(targets: Targets, module: string, path: string, type: Target["type"]): Target {
  const selector = pathSelector(module, path);
  const known = targets.bySelector.get(selector);
  if (known) return known;
  const parent = path ? ensurePath(targets, module, path.replace(/\/?[^/]*$/, ""), "folder") : undefined;
  const target: Target = { type, selector, name: posix.basename(path) || module, parent, children: [], items: [] };
  (parent?.children ?? targets.packages).push(target);
  targets.bySelector.set(selector, target);
  return target;
}

function addServer({ servers, bySelector }: Targets, name: string, origin: string): void {
  const selector = serverSelector(name);
  const known = bySelector.get(selector);
  if (known) {
    known.description += ` and ${origin}`;
    return;
  }
  const target: Target = { type: "server", selector, name, children: [], items: [], description: `From ${origin}` };
  servers.push(target);
  bySelector.set(selector, target);
}
