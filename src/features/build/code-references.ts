// Finds where an item names a TypeScript file, and makes Node run the bundle there.
import { posix } from "node:path";
import { isRecord, mapValues } from "../../base/values.ts";
import type { Document, Hook, Item, McpServer } from "../../model/package/items.ts";
import { ROOT_VARIABLES } from "../../model/package/roots.ts";

/** Gives the bundle that stands for a source file, if one does. A path that is not `rooted` may be the project's. */
export type BundleOf = (source: string, rooted: boolean) => string | undefined;

const OWN_ROOT = "${CLAUDE_PLUGIN_ROOT}";
const NAMES = ROOT_VARIABLES.join("|");
const ROOT = String.raw`\$\{(?:${NAMES})(?::?-[^{}]*)?\}|\$(?:${NAMES})\b`;
const FLAGS = String.raw`(?: +(?:--(?:import|loader|require)|-r) +[\w/@.-]+| +-[\w=.,/-]+)*`;
const LAUNCHER = `(?:npx|bunx|pnpx|yarn|(?:npm|pnpm) +(?:exec|dlx))${FLAGS} +`;
const RUNNER = String.raw`(?:${LAUNCHER})?(?:(?:tsx|ts-node|bun)(?:@[\w.^~-]+)?|deno|node)(?: +run)?${FLAGS}`;
/** The flags that mean the same to Node without a TypeScript loader. */
const KEPT_FLAG = /^--(env-file|max-old-space-size)=|^--no-warnings$/;
const FILE = String.raw`[^\s"'\x60;&|()<>$]+?|(?<=["'][^\s"']*)[^\n"'\x60;&|()<>$]+?(?=\.\w+["'])`;
const REFERENCE = new RegExp(
  String.raw`(?<![\w./$}-])(?<runner>${RUNNER} +)?(?<open>["']?)(?:(?<root>(?:${ROOT})["']?)/)?(?<file>(?:${FILE})\.[cm]?tsx?)(?![\w/-]|\.\w)`,
  "g",
);

export function withBundles(item: Item, bundleOf: BundleOf): Item {
  if (item.kind === "hook") return inHook(item, bundleOf);
  if (item.kind === "mcp") return inServer(item, bundleOf);
  return item.kind === "lsp" ? item : inDocument(item, bundleOf);
}

function inHook(hook: Hook, bundleOf: BundleOf): Hook {
  const { handler } = hook;
  if (hook.command === undefined) return hook;
  if (Array.isArray(handler.args)) {
    const [command, ...args] = inWords([hook.command, ...handler.args.map(String)], handler.cwd, bundleOf);
    return { ...hook, command, handler: { ...handler, command, args } };
  }
  const command = inText(hook.command, bundleOf, { base: baseOf(handler.cwd), isShell: true });
  if (command === hook.command) return hook;
  const key = ["bash", "command", "powershell"].find((name) => handler[name] != null) ?? "command";
  return { ...hook, command, handler: { ...handler, [key]: command } };
}

function inServer(server: McpServer, bundleOf: BundleOf): McpServer {
  const { definition } = server;
  if (definition.transport !== "stdio") return server;
  const [command = "", ...args] = inWords([definition.command, ...definition.args], definition.cwd, bundleOf);
  return { ...server, definition: { ...definition, command, args } };
}

/** The frontmatter too, so that `allowed-tools` still matches what the body says to run. */
function inDocument<T extends Item & Document>(item: T, bundleOf: BundleOf): T {
  const rewrite = (text: string) => inText(text, bundleOf, { base: item.kind === "skill" ? item.dir : "" });
  const visit = (value: unknown): unknown => {
    if (typeof value === "string") return rewrite(value);
    if (Array.isArray(value)) return value.map(visit);
    return isRecord(value) && !(value instanceof Date) ? mapValues(value, visit) : value;
  };
  const changed = { body: rewrite(item.body), fields: mapValues(item.fields, visit) };
  if (JSON.stringify(changed) === JSON.stringify({ body: item.body, fields: item.fields })) return item;
  const tools = "allowedTools" in item && { allowedTools: item.allowedTools?.map(rewrite) };
  return { ...item, ...changed, ...tools, ...(item.kind === "skill" && { wellFormed: false }) };
}

/** A program and its arguments, with no shell between. */
function inWords(words: string[], cwd: unknown, bundleOf: BundleOf): string[] {
  const base = baseOf(cwd);
  const index = words.findIndex((word) => /\.[cm]?tsx?$/.test(word));
  const runner = words.slice(0, index).join(" ");
  if (index === 0 || (index > 0 && new RegExp(`^${RUNNER}$`).test(runner))) {
    const [, root, file = ""] = new RegExp(`^(?:(${ROOT})/)?(.*)`, "s").exec(words[index] ?? "") ?? [];
    const from = root ? "" : base;
    const bundle = from === undefined ? undefined : bundleOf(posix.join(from, file), !!root);
    if (bundle) return [...nodeFor(runner), `${OWN_ROOT}/${bundle}`, ...words.slice(index + 1)];
  }
  return words.map((word) => inText(word, bundleOf, { base }));
}

/** `base` is the plugin's folder that relative paths start at, if they start in the plugin. */
function inText(text: string, bundleOf: BundleOf, { base, isShell }: { base?: string; isShell?: boolean }): string {
  if (!/\.[cm]?ts/.test(text)) return text;
  return text.replace(REFERENCE, (whole, runner = "", open: string, root = "", file: string, offset: number) => {
    const isCommand = isShell && /(^|[;&|(])\s*$/.test(text.slice(0, offset));
    // Any other relative path is likely to be a file of the user's project.
    const from = root ? "" : runner || isCommand ? base : undefined;
    const bundle = from === undefined ? undefined : bundleOf(posix.join(from, file), !!root);
    if (!bundle) return whole;
    const node = runner || isCommand ? `${nodeFor(runner).join(" ")} ` : "";
    return `${node}${open}${root || OWN_ROOT}/${bundle}`;
  });
}

function nodeFor(runner: string): string[] {
  return ["node", ...runner.split(" ").filter((word) => KEPT_FLAG.test(word))];
}

function baseOf(cwd: unknown): string | undefined {
  if (typeof cwd !== "string") return "";
  const inner = cwd.replace(new RegExp(`^(?:${ROOT})`), ".");
  return /^[/$~]/.test(inner) ? undefined : inner;
}
