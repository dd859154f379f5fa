// Plugin manifests, and the paths and inline JSON that they declare.
import { posix } from "node:path";
import picomatch from "picomatch";
import { asRecord, asString, isRecord, unique } from "../base/values.ts";
import type { RequiredPlugin } from "../model/items.ts";
import { checkLimit } from "../model/limits.ts";
import { ENTRY_MARKER } from "../model/tree.ts";
import { type File, find, findFile, pathsBelow, readFile } from "./files.ts";
import { readManifest } from "./foreign-manifests.ts";
import { CATALOGS, type ConfigKey, GEMINI_MANIFEST, LIST_KEYS, PI_MANIFEST, type Start } from "./layouts.ts";
import { type Reading, readJsonObject, unlessUnusable, unusable } from "./reading.ts";

/** A JSON object and the real path of the file that holds it. */
export interface Config {
  path: string;
  data: Record<string, unknown>;
}

/** Each in the shape of Claude Code's. */
export function readManifests(reading: Reading): Config[] {
  const seen = new Set<File>();
  return reading.layout.manifests.flatMap((name) => {
    const file = findFile(reading.root, name);
    if (!file || seen.has(file)) return [];
    seen.add(file);
    return unlessUnusable(reading, () => ({ path: file.path, data: readManifest(reading, name, file) }));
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
  if (reading.module.includes("#") || findFile(reading.root, ENTRY_MARKER)) return true;
  const name = manifestText(manifests, "name");
  return CATALOGS.flatMap((path) => findFile(reading.root, path) ?? []).some((file) => {
    const [catalog] = unlessUnusable(reading, () => readJsonObject(reading, file, "catalogBytes"));
    const entries = [catalog?.plugins].flat().map(asRecord).filter(isSourcedAtRoot);
    return entries.length > 1 && entries.some((entry) => entry.name === name && listsItems(entry));
  });
}

/** The existing paths that the manifests list under `key`, with globs expanded. */
export function declaredPaths(reading: Reading, manifests: Config[], key: string): Start[] {
  return manifests.flatMap(({ path: manifest, data }) =>
    [data[key] ?? []].flat().flatMap((value): Start[] => {
      if (isExclusion(value)) return [];
      const flavor = manifest === PI_MANIFEST ? "pi" : undefined;
      const [path] = unlessUnusable(reading, () => innerPath(reading, value, `\`${key}\` in ${manifest}`));
      if (path === undefined) return [];
      // Copilot's manifests list `a.agent.md` as `a.md`.
      const exact = [path, path.replace(/\.md$/, ".agent.md")].find((candidate) => find(reading.root, candidate));
      if (exact !== undefined) return [{ path: exact, flavor }];
      const matches = picomatch.scan(path).isGlob ? [...pathsBelow(reading.root)].filter(matcherFor(path)) : [];
      if (matches.length === 0) reading.missing.add(path);
      return matches.map((match) => ({ path: match, fromGlob: true, flavor }));
    }),
  );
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
  const defaults = (reading.layout.configs[key] ?? [])
    .filter(({ unlessDeclaredIn }) => !unlessDeclaredIn || !isDeclaredIn(unlessDeclaredIn))
    .flatMap(({ path }) => jsonFilesAt(reading, path));
  const declared = declaring.flatMap(({ path, data }) =>
    [data[key]].flat().flatMap<Config | File>((value) => {
      if (isRecord(value)) return [{ path, data: value }];
      return unlessUnusable(reading, () => declaredFile(reading, value, `\`${key}\` in ${path}`)).flat();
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
  return unlessUnusable(reading, () => ({ path: file.path, data: readJsonObject(reading, file) }));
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
