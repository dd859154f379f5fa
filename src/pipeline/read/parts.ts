// What a package holds besides items: each format has a few things that only its own agent knows.
import { posix } from "node:path";
import { parseJson } from "../../base/json.ts";
import { asRecord, asString, isRecord, unique } from "../../base/values.ts";
import type { PackageFormat } from "../../model/package/items.ts";
import type { Part, PartKind, PluginOption } from "../../model/package/parts.ts";
import { asText } from "./fields.ts";
import { type File, type Folder, find, findFile, pathsBelow } from "./files.ts";
import { CLAUDE_MANIFEST, GEMINI_MANIFEST, type PackageLayout, PI_MANIFEST } from "./layouts.ts";
import { type Config, declaredPaths, exclusionsOf, readManifests } from "./manifests.ts";
import {
  NOT_IN_PACKAGE,
  noteFault,
  quietly,
  type Reading,
  readJsonObject,
  readWithin,
  unlessUnusable,
} from "./reading.ts";
import { variableOf } from "./server-definition.ts";

type Fields = Record<string, unknown>;
type Unplaced = Omit<Part, "scope" | "package" | "format">;

const SCRIPT = /(?<!\.(?:d|test|spec))\.[cm]?[jt]s$/;
const SECRET_NAME = /(?:KEY|TOKEN|SECRET|PASSWORD)$/i;
const CONNECTOR =
  "it is hosted by its vendor, and works only where you have connected it in that vendor's app; add an MCP server for the same service";

/** `layouts` are those of the package's editions. */
export function readParts(reading: Reading, layouts: PackageLayout[]): { parts: Part[]; options: PluginOption[] } {
  const has = (format: PackageFormat) => layouts.some((layout) => layout.format === format);
  // A package of agentpack's own, and one that it built, follow Claude Code's layout.
  const isPlugin = has("claude") || (!layouts[0]?.format && !!findFile(reading.root, CLAUDE_MANIFEST));
  const claude = isPlugin ? manifestAt(reading, CLAUDE_MANIFEST) : {};
  const gemini = has("gemini") ? manifestAt(reading, GEMINI_MANIFEST) : {};
  const pi = layouts.find(({ format }) => format === "pi");
  const of = (format: PackageFormat | undefined, parts: Unplaced[]) =>
    parts.map((part): Part => ({ ...part, scope: reading.scope, package: reading.module, format }));
  return {
    parts: [
      ...of("claude", outputStyles(reading, claude)),
      ...of("claude", isPlugin ? [...programs(reading), ...claudeParts(reading, claude)] : []),
      ...of("gemini", has("gemini") ? geminiParts(reading, gemini) : []),
      ...of("pi", pi ? piExtensions({ ...reading, layout: pi }) : []),
      ...of(undefined, [...openCodePlugins(reading), ...connectors(reading)]),
    ],
    options: [...claudeOptions(claude), ...geminiOptions(gemini)],
  };
}

/** Its faults are reported where its items are read. */
function manifestAt(reading: Reading, path: string): Fields {
  const file = findFile(reading.root, path);
  return (file && unlessUnusable(quietly(reading), () => readJsonObject(reading, file))[0]) ?? {};
}

function programs({ root, tree }: Reading): Unplaced[] {
  const executables = new Set(
    tree.entries.flatMap((entry) => (entry.type === "file" && entry.executable ? entry.path : [])),
  );
  const bin = find(root, "bin");
  return (bin?.type === "folder" ? [...bin.children.keys()] : [])
    .filter((name) => executables.has(findFile(root, `bin/${name}`)?.path ?? ""))
    .map((name) => ({ kind: "program", name, path: `bin/${name}`, power: "is put on the agent's PATH" }));
}

function outputStyles(reading: Reading, { outputStyles: listed }: Fields): Unplaced[] {
  return filesAsParts(reading, "output-style", "output-styles", /\.md$/, listed);
}

function claudeParts(reading: Reading, manifest: Fields): Unplaced[] {
  const { workflows, themes, monitors, channels, userConfig } = { ...manifest, ...asRecord(manifest.experimental) };
  const settings = jsonAt(reading, "settings.json") ?? { path: CLAUDE_MANIFEST, value: manifest.settings };
  const watching = Array.isArray(monitors)
    ? { path: CLAUDE_MANIFEST, value: monitors }
    : jsonAt(reading, asString(monitors) ?? "monitors/monitors.json");
  if (typeof monitors === "string" && !find(reading.root, posix.normalize(monitors)))
    noteFault(reading, posix.normalize(monitors), NOT_IN_PACKAGE);
  const listOf = (value: unknown) => [value ?? []].flat().filter(isRecord);
  return [
    ...filesAsParts(reading, "workflow", "workflows", /\.js$/, workflows).map((part) => ({
      ...part,
      power: `runs ${part.path}`,
    })),
    ...filesAsParts(reading, "theme", "themes", /\.json$/, themes),
    // Claude Code takes no other key from a plugin.
    ...entriesAsParts("setting", settings.path, settings.value)
      .filter(({ name }) => ["agent", "subagentStatusLine"].includes(name))
      .map((part) => ({ ...part, power: `is ${JSON.stringify(part.value)}` })),
    ...listOf(watching?.value).map((value): Unplaced => {
      const name = asText(value.name) ?? "monitor";
      return { kind: "monitor", name, path: watching?.path ?? "", value, power: `runs ${asText(value.command)}` };
    }),
    ...listOf(channels).map(
      (value): Unplaced => ({ kind: "channel", name: asText(value.server) ?? "channel", path: CLAUDE_MANIFEST, value }),
    ),
    ...entriesAsParts("option", CLAUDE_MANIFEST, userConfig).map((part) => {
      const fallback = JSON.stringify(asRecord(part.value).default ?? "");
      // Claude Code fills it into a text by itself, out of our reach.
      return /[!`]/.test(fallback)
        ? { ...part, power: `has the default ${fallback}, which can form a shell line` }
        : part;
    }),
  ];
}

function geminiParts(reading: Reading, { excludeTools, plan, themes, settings, mcpServers }: Fields): Unplaced[] {
  const named = (kind: PartKind, list: unknown, nameOf: (value: unknown) => unknown) =>
    [list ?? []]
      .flat()
      .map((value): Unplaced => ({ kind, name: asText(nameOf(value)) ?? kind, path: GEMINI_MANIFEST, value }));
  return [
    ...filesAsParts(reading, "policy", "policies", /\.toml$/),
    ...named("excluded-tool", excludeTools, (tool) => tool),
    ...named("setting", plan, () => "plan"),
    ...named("theme", themes, (theme) => asRecord(theme).name),
    ...named("option", settings, (setting) => asRecord(setting).envVar).map((part) =>
      Object.keys(asRecord(mcpServers)).length > 0
        ? { ...part, power: "goes from your environment to its servers" }
        : part,
    ),
  ];
}

function claudeOptions({ userConfig }: Fields): PluginOption[] {
  return Object.entries(asRecord(userConfig)).map(([key, value]) => {
    const { default: fallback, required, sensitive } = asRecord(value);
    return {
      key,
      variable: variableOf("user_config", key),
      fallback: Array.isArray(fallback) ? fallback.join(",") : asText(fallback),
      isRequired: required === true,
      isSecret: sensitive === true || SECRET_NAME.test(key),
    };
  });
}

function geminiOptions({ settings }: Fields): PluginOption[] {
  return [settings ?? []].flat().flatMap((setting) => {
    const variable = asString(asRecord(setting).envVar) ?? "";
    return /^[A-Za-z_]\w*$/.test(variable) ? { key: variable, variable, isRequired: false, isSecret: true } : [];
  });
}

/** The entry file of each extension that `package.json` lists for pi. */
function piExtensions(reading: Reading): Unplaced[] {
  const manifests = readManifests(reading).filter(({ path }) => path === PI_MANIFEST);
  const isExcluded = exclusionsOf(reading, manifests, "piExtensions");
  const files = declaredPaths(reading, manifests, "piExtensions").flatMap(({ path }) => {
    const node = find(reading.root, path);
    const entry = entryOf(node);
    if (entry || node?.type !== "folder") return entry ?? [];
    return [...node.children.keys()].flatMap((name) => entryOf(find(node, name)) ?? []);
  });
  return unique(files)
    .filter(({ path }) => !isExcluded(path))
    .map(({ path }) => ({ kind: "extension", name: path, path, power: "runs inside pi" }));
}

function entryOf(node: File | Folder | undefined): File | undefined {
  if (node?.type === "folder") return findFile(node, "index.ts") ?? findFile(node, "index.js");
  return node && SCRIPT.test(node.path) ? node : undefined;
}

function openCodePlugins(reading: Reading): Unplaced[] {
  const path = posix.normalize(asString(manifestAt(reading, PI_MANIFEST).main) ?? "");
  if (!path.startsWith(".opencode/") || !findFile(reading.root, path)) return [];
  const problem = "agentpack loads no package's own OpenCode plugin; its items and hooks arrive as for other agents";
  return [{ kind: "extension", name: path, path, problem, extensionFolder: ".opencode" }];
}

function connectors(reading: Reading): Unplaced[] {
  const { path = "", value } = jsonAt(reading, ".app.json") ?? {};
  return entriesAsParts("connector", path, asRecord(value).apps ?? value).map((part) => ({
    ...part,
    problem: CONNECTOR,
  }));
}

/** The files in `folder`, or in the files and folders that a manifest has `listed` in its place. */
function filesAsParts(reading: Reading, kind: PartKind, folder: string, ending: RegExp, listed?: unknown): Unplaced[] {
  const manifest: Config = { path: CLAUDE_MANIFEST, data: { [kind]: listed ?? folder } };
  const missing = new Set<string>();
  const paths = declaredPaths({ ...reading, missing }, [manifest], kind).flatMap(({ path }) => {
    const node = find(reading.root, path);
    return node?.type === "folder" ? [...pathsBelow(node)] : path;
  });
  for (const path of listed === undefined ? [] : missing) noteFault(reading, path, NOT_IN_PACKAGE);
  return unique(paths.flatMap((path) => (ending.test(path) && findFile(reading.root, path)) || [])).map(({ path }) => ({
    kind,
    name: posix.parse(path).name,
    path,
  }));
}

function entriesAsParts(kind: PartKind, path: string, table: unknown): Unplaced[] {
  return Object.entries(asRecord(table)).map(([name, value]) => ({ kind, name, path, value }));
}

function jsonAt(reading: Reading, path: string): { path: string; value: unknown } | undefined {
  const file = findFile(reading.root, posix.normalize(path));
  if (!file) return undefined;
  const read = () => ({ path: file.path, value: parseJson(readWithin(reading, "configBytes", file), file.path) });
  return unlessUnusable(reading, read, file.path)[0];
}
