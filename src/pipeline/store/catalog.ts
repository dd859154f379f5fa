import { posix } from "node:path";
import { type Node, parseTree } from "jsonc-parser";
import { hasCode, messageOf } from "../../base/errors.ts";
import { parseJson } from "../../base/json.ts";
import { compareUtf8 } from "../../base/text.ts";
import { asRecord, asString, unique } from "../../base/values.ts";
import type { Reporter } from "../../model/context.ts";
import { checkLimit, type Limits } from "../../model/limits.ts";

export interface CatalogFile {
  file: string;
  text: string;
}

export interface CatalogEntry {
  name: string;
  fields: Record<string, unknown>;
  /** Every folder that some agent reads a local source as, the likeliest first. "" is the catalog's own. */
  folders: string[];
  /** The one reading that steers how a tree is built. It is part of the content hash, so it takes no new spelling. */
  folder: string | undefined;
  /** Whether the source is spelled as a single-plugin marketplace must spell it. */
  anchored: boolean;
  /** The plugin manifest that the entry stands for. */
  manifest(): string;
}

const MANIFEST_FIELDS =
  "name version description author homepage repository license keywords commands agents skills hooks mcpServers lspServers outputStyles";

/** A broken catalog holds up no package. */
export function readableEntries(
  catalogs: CatalogFile[],
  owner: string,
  { limits, reporter }: { limits: Limits; reporter: Reporter },
): CatalogEntry[] {
  return catalogs.flatMap(({ file, text }) => {
    try {
      return parseCatalog(text, `${file} of ${owner}`, limits);
    } catch (error) {
      if (!hasCode(error, "INVALID_JSON")) throw error;
      reporter.warn(`${messageOf(error)}; it is ignored`);
      return [];
    }
  });
}

export function parseCatalog(text: string, label: string, limits: Limits): CatalogEntry[] {
  const catalog = asRecord(parseJson(text, label));
  const plugins: unknown[] = Array.isArray(catalog.plugins) ? catalog.plugins : [];
  checkLimit(limits, "catalogEntries", plugins.length, label);
  const pluginRoot = asString(asRecord(catalog.metadata).pluginRoot) ?? "";
  let nodes: Node[] | undefined;

  return plugins.map(asRecord).map((fields, index) => {
    const source = localSource(fields.source);
    return {
      name: asString(fields.name) ?? "",
      fields,
      folders: foldersOf(pluginRoot, fields.source),
      folder: source === undefined ? undefined : folderOf(pluginRoot, source),
      anchored: pluginRoot !== "" || source?.startsWith("./") === true,
      manifest() {
        nodes ??= membersOf(parseTree(text, [], { allowTrailingComma: true })).get("plugins")?.children;
        return manifestText(nodes?.[index], text);
      },
    };
  });
}

/** Go's JSON encoder escapes these too, and the hash is over its bytes. */
export function escapeLikeGo(json: string): string {
  return json.replace(/[<>&\u2028\u2029]/g, (match) => `\\u${match.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Grok Build calls the key `type`, and needs none. */
export function sourceKindOf(source: unknown): string | undefined {
  const { source: kind, type } = asRecord(source);
  return asString(kind ?? type);
}

/** Whether the source is meant as a path from the catalog, sound or not. */
export function isLocalSource(source: unknown): boolean {
  return pathOf(source) !== undefined;
}

function pathOf(source: unknown): string | undefined {
  if (typeof source === "string") return /^[^/\\]{2,}:/.test(source) ? undefined : source;
  const { url, repo, path } = asRecord(source);
  const kind = sourceKindOf(source);
  // Codex takes the catalog's own repository as a relative URL.
  if (typeof url === "string" && /^\s*\.(\/|\s*$)/.test(url) && /^(url|git|git-subdir)$/.test(kind ?? "url"))
    return `${url.trim()}/${asString(path) ?? ""}`;
  return kind === "local" || (kind ?? url ?? repo) === undefined ? asString(path) : undefined;
}

/** Copilot CLI and Oh My Pi put `pluginRoot` before every path, Claude Code before a bare name, Codex before none. */
function foldersOf(pluginRoot: string, source: unknown): string[] {
  const [root, path] = [pluginRoot, pathOf(source)].map((text) => text?.trim().replaceAll("\\", "/"));
  if (path === undefined || /^\/|:/.test(path)) return [];
  const inside = (...parts: string[]) => {
    const folder = posix.join(".", ...parts).replace(/\/$/, "");
    return /^\.\.(\/|$)/.test(folder) ? [] : [folder === "." ? "" : folder];
  };
  const plain = inside(path);
  if (!root || (asRecord(source).url !== undefined && sourceKindOf(source) !== "local")) return plain;
  const [base] = /^\/|:/.test(root) ? [] : inside(root);
  // Below a root that leads outside, only a path that Claude Code reads without it is sound.
  if (base === undefined) return path.startsWith("./") ? plain : [];
  return plain[0]?.startsWith(`${base}/`) ? plain : unique([...inside(base, path), ...plain]);
}

function localSource(source: unknown): string | undefined {
  const table = asRecord(source);
  return asString(table.source === "local" ? table.path : source);
}

function folderOf(pluginRoot: string, source: string): string | undefined {
  if ([pluginRoot, source].some((part) => /^\/|\\|:|(^|\/)\.\.(\/|$)/.test(part))) return undefined;
  const folder = posix.join(pluginRoot, source).replace(/\/$/, "");
  return folder === "." ? "" : folder;
}

function manifestText(entry: Node | undefined, text: string): string {
  const wanted = MANIFEST_FIELDS.split(" ");
  const members = [...membersOf(entry)]
    .filter(([key]) => wanted.includes(key))
    .sort(([a], [b]) => compareUtf8(a, b))
    .map(([key, value]) => `"${key}": ${reindent(value, text, "  ")}`);
  return `${escapeLikeGo(block("{", members, "}", ""))}\n`;
}

function membersOf(object: Node | undefined): Map<string, Node> {
  const members = new Map<string, Node>();
  for (const { children: [key, value] = [] } of object?.children ?? []) {
    if (key && value) members.set(key.value, value);
  }
  return members;
}

/** Keys keep their order, and numbers and strings their spelling, which a parsed value would lose. */
function reindent(node: Node, text: string, indent: string): string {
  const parts = (at: string) => (node.children ?? []).map((child) => reindent(child, text, at));
  if (node.type === "property") return parts(indent).join(": ");
  if (node.type === "object") return block("{", parts(`${indent}  `), "}", indent);
  if (node.type === "array") return block("[", parts(`${indent}  `), "]", indent);
  return text.slice(node.offset, node.offset + node.length);
}

function block(open: string, lines: string[], close: string, indent: string): string {
  if (lines.length === 0) return open + close;
  return `${open}\n${lines.map((line) => `${indent}  ${line}`).join(",\n")}\n${indent}${close}`;
}
