// Plugin manifests, and the paths and inline JSON that they declare.

import { posix } from "node:path";
import picomatch from "picomatch";
import { asRecord, asString, isRecord, unique } from "../../base/values.ts";
import { checkLimit } from "../../model/limits.ts";
import type { RequiredPlugin } from "../../model/package/content.ts";
import { checkGlobs } from "../../model/package/globs.ts";
import { ENTRY_MARKER } from "../../model/package/tree.ts";
import { type File, find, findFile, pathsBelow, readFile } from "./files.ts";
import { readManifest } from "./foreign-manifests.ts";
import { CATALOGS, type ConfigKey, GEMINI_MANIFEST, LIST_KEYS, PI_MANIFEST, type Start } from "./layouts.ts";
import { quietly, type Reading, readJsonObject, unlessUnusable, unusable } from "./reading.ts";

const CLAUDE_CATALOG = ".claude-plugin/marketplace.json";

/** A JSON object and the real path of the file that holds it. */
export interface Config {
  path: string;
  data: Record<string, unknown>;
}

/** Each in the shape of Claude Code's. */
export function readManifests(reading: Reading): Config[] {
  const seen = new Set<File>();
  const manifests = reading.layout.manifests.flatMap((name) => {
    const file = findFile(reading.root, name);
    if (!file || seen.has(file)) return [];
    seen.add(file);
    return unlessUnusable(reading, () => ({ path: file.path, data: readManifest(reading, name, file) }), name);
  });
  return reading.layout.format === "claude" ? [...listsOfRootEntry(reading, manifests), ...manifests] : manifests;
}

/** A plugin that is its own catalog is installed through its entry, so the entry's lists count. */
function listsOfRootEntry(reading: Reading, manifests: Config[]): Config[] {
  const file = !isCatalogEntry(reading) && findFile(reading.root, CLAUDE_CATALOG);
  const name = manifestText(manifests, "name");
  const { skills, commands, agents } = (file && rootEntries(reading, file).find((entry) => entry.name === name)) || {};
  return skills || commands || agents ? [{ path: CLAUDE_CATALOG, data: { skills, commands, agents } }] : [];
}

/** Whether the tree stands for one of the catalog entries that share its folder. */
export function isCatalogEntry({ module, root }: Reading): boolean {
  return module.includes("#") || !!findFile(root, ENTRY_MARKER);
}

/** Whether the manifest's value for `key` leaves out the default folder or file. */
export function replacesDefault({ layout }: Reading, manifests: Config[], key: string): boolean {
  return manifests.some(({ path, data }) => {
    if (data[key] == null) return false;
    const listsNoSkill = key === "skills" && [data[key]].flat().length === 0;
    if (path === CLAUDE_CATALOG && key === "skills") return !listsNoSkill;
    return layout.replaces?.includes(key) && !(listsNoSkill && layout.format === "codex");
  });
}

export function manifestText(manifests: Config[], key: string): string | undefined {
  return manifests.map(({ data }) => asString(data[key])?.trim()).findLast(Boolean);
}

/** Each entry of `dependencies` is `name`, `name@marketplace` or an object. */
export function requiredPlugins(manifests: Config[]): RequiredPlugin[] | undefined {
  const entries = manifests.find(({ path }) => path === ".claude-plugin/plugin.json")?.data.dependencies;
  if (!Array.isArray(entries)) return undefined;
  return entries.flatMap((entry) => {
    const fields = asRecord(entry);
    const [name, marketplace = asString(fields.marketplace)] = (asString(fields.name ?? entry) ?? "").split("@");
    return name ? [{ name, marketplace, range: asString(fields.version) }] : [];
  });
}

/** Catalog entries that share a folder are told apart by their lists, so the default folders belong to none. */
export function hasOnlyListedItems(reading: Reading, manifests: Config[]): boolean {
  if (!manifests.some(({ data }) => listsItems(data))) return false;
  if (isCatalogEntry(reading)) return true;
  const name = manifestText(manifests, "name");
  return CATALOGS.flatMap((path) => findFile(reading.root, path) ?? []).some((file) => {
    const entries = rootEntries(reading, file);
    return entries.length > 1 && entries.some((entry) => entry.name === name && listsItems(entry));
  });
}

function rootEntries(reading: Reading, file: File): Record<string, unknown>[] {
  const [catalog] = unlessUnusable(quietly(reading), () => readJsonObject(reading, file, "catalogBytes"));
  return [catalog?.plugins].flat().map(asRecord).filter(isSourcedAtRoot);
}

/** The existing paths that the manifests list under `key`, with globs expanded. */
export function declaredPaths(reading: Reading, manifests: Config[], key: string): Start[] {
  return manifests.flatMap(({ path: manifest, data }) =>
    listedValues(data[key]).flatMap(({ value, listedAs }): Start[] => {
      if (isExclusion(value)) return [];
      const flavor = manifest === PI_MANIFEST ? "pi" : undefined;
      const [path] = unlessUnusable(reading, () => innerPath(reading, value, `\`${key}\` in ${manifest}`), manifest);
      if (path === undefined) return [];
      // Copilot's manifests list `a.agent.md` as `a.md`.
      const exact = [path, path.replace(/\.md$/, ".agent.md")].find((candidate) => find(reading.root, candidate));
      if (exact !== undefined) return [{ path: exact, flavor, listedAs }];
      const matches = picomatch.scan(path).isGlob ? [...pathsBelow(reading.root)].filter(matcherFor(path)) : [];
      if (matches.length === 0) reading.missing.add(path);
      return matches.map((match) => ({ path: match, fromGlob: true, flavor }));
    }),
  );
}

/** Claude Code also takes a map from each command's name to its `source`. */
function listedValues(listing: unknown): { value: unknown; listedAs?: string }[] {
  const named = Object.entries(asRecord(listing));
  return named.length > 0
    ? named.map(([listedAs, entry]) => ({ value: asRecord(entry).source ?? entry, listedAs }))
    : [listing ?? []].flat().map((value) => ({ value }));
}

/** Whether an entry such as `!prompts/old.md` under `key` leaves a file out. */
export function exclusionsOf(reading: Reading, manifests: Config[], key: string): (path: string) => boolean {
  const matchers = manifests
    .flatMap(({ data }) => [data[key]].flat().filter(isExclusion))
    .flatMap((value) => unlessUnusable(reading, () => innerPath(reading, value.slice(1), `\`${key}\``)))
    .flatMap((glob) => [glob, `${glob}/**`].map(matcherFor));
  return (path) => matchers.some((matches) => matches(path));
}

/** The default files for `key`, then what each manifest declares. A later one wins. */
export function readConfigs(reading: Reading, manifests: Config[], key: ConfigKey): Config[] {
  const declaring = manifests.filter(({ data }) => data[key] != null);
  const isDeclaredIn = (manifest: string) =>
    declaring.some(({ path }) => path === findFile(reading.root, manifest)?.path);
  const defaults = (replacesDefault(reading, manifests, key) ? [] : (reading.layout.configs[key] ?? []))
    .filter(({ unlessDeclaredIn }) => !unlessDeclaredIn || !isDeclaredIn(unlessDeclaredIn))
    .flatMap(({ path }) => jsonFilesAt(reading, path));
  const prefersDefault =
    reading.layout.format === "copilot" && key === "mcpServers" && findFile(reading.root, ".mcp.json");
  const declared = (prefersDefault ? [] : declaring).flatMap(({ path, data }) =>
    [data[key]].flat().flatMap<Config | File>((value) => {
      if (isRecord(value)) return [{ path, data: value }];
      return unlessUnusable(reading, () => declaredFile(reading, value, `\`${key}\` in ${path}`), path).flat();
    }),
  );
  // The store copies `.mcp.json` to `mcp.json`. Messages should name the original, and only once.
  const originals = defaults.filter(
    (file, index) => !defaults.slice(index + 1).some((later) => isCopy(reading, file, later)),
  );
  const configs = unique([...originals, ...declared]).flatMap((source) =>
    "data" in source ? source : readConfig(reading, source),
  );
  // Beside a definition for other agents, Gemini's is the same thing again, often under another name.
  const neutral = configs.filter(({ path }) => path !== GEMINI_MANIFEST);
  return neutral.length > 0 ? neutral : configs;
}

function jsonFilesAt({ root }: Reading, path: string): File[] {
  const node = find(root, path);
  if (node?.type !== "folder") return node ? [node] : [];
  return [...node.children.keys()].flatMap((name) => (name.endsWith(".json") && findFile(node, name)) || []);
}

function isExclusion(value: unknown): value is string {
  return typeof value === "string" && value.startsWith("!");
}

function readConfig(reading: Reading, file: File): Config[] {
  return unlessUnusable(reading, () => ({ path: file.path, data: readJsonObject(reading, file) }), file.path);
}

function declaredFile(reading: Reading, value: unknown, place: string): File[] {
  const path = innerPath(reading, value, place);
  if (!/\.json$/i.test(path)) throw unusable(`${path}, named by ${place}, is not a .json file`);
  const file = findFile(reading.root, path);
  if (!file) reading.missing.add(path);
  return file ? [file] : [];
}

function innerPath(reading: Reading, value: unknown, place: string): string {
  if (typeof value !== "string" || !value.trim()) throw unusable(`A value of ${place} is not a path`);
  checkLimit(reading.limits, "pathLength", value.length, `A value of ${place}`);
  const path = posix.normalize(
    value
      .trim()
      .replaceAll("\\", "/")
      .replace(/^\$\{(?:\w*PLUGIN_ROOT|extensionPath)\}/, "."),
  );
  if (/^(?:\/|[a-z]:\/|\.\.(?:\/|$))/i.test(path))
    throw unusable(`${value}, named by ${place}, is outside the package`);
  // Stricter, since the package also chooses the names that it is matched against.
  checkGlobs(reading.limits, [path], place, "listedWildcards");
  return path.replace(/\/$/, "");
}

function matcherFor(glob: string): (path: string) => boolean {
  const isMatch = picomatch(glob, { nonegate: true, noextglob: true, windows: false });
  return (path) => isMatch(path);
}

function isCopy(reading: Reading, a: File, b: File): boolean {
  if (a.size !== b.size || a.size > reading.limits.configBytes) return false;
  return readFile(reading.tree, a).equals(readFile(reading.tree, b));
}

function listsItems(definition: Record<string, unknown>): boolean {
  return Object.values(LIST_KEYS).some((key) => definition[key] != null);
}

function isSourcedAtRoot({ source }: Record<string, unknown>): boolean {
  const path = isRecord(source) && source.source === "local" ? source.path : source;
  return path === "." || path === "./";
}
