// A package's text refers to its own folders, servers and items by names that only hold where it is installed alone.
import { join } from "node:path";
import { isRecord, mapValues } from "../base/values.ts";
import type { McpServer } from "../model/items.ts";
import type { Draft, Placed, StagedPackage } from "../model/plan.ts";
import { fillRoots, type Roots } from "../model/roots.ts";

export function rootsOf({ tree, dataDir }: StagedPackage): Roots {
  return { root: tree.dir, data: dataDir };
}

/** Makes those references true for this agent. */
export function localize(text: string, item: Placed, draft: Draft): string {
  const withTools = renameTools(text, item, draft, draft.naming.toolPrefix);
  const withNames = renameItems(withTools, item, draft, draft.naming.qualifier);
  const withRoots = fillRoots(withNames, rootsOf(item.from));
  if (item.kind !== "skill") return withRoots;
  return withRoots.replace(/\$\{CLAUDE_SKILL_DIR\}|\{baseDir\}/g, () => join(item.from.tree.dir, item.dir));
}

/** The same for every string in frontmatter. */
export function localizeFields(fields: Record<string, unknown>, item: Placed, draft: Draft): Record<string, unknown> {
  const visit = (value: unknown): unknown => {
    if (typeof value === "string") return localize(value, item, draft);
    if (Array.isArray(value)) return value.map(visit);
    return isRecord(value) && !(value instanceof Date) ? mapValues(value, visit) : value;
  };
  return mapValues(fields, visit);
}

export const neutralToolPrefix = (server: string) => `mcp__${server}__`;

/** The prefixes by which the package's author may have known a server's tools: in a plugin, and by itself. */
export function publishedToolPrefixes(server: Placed<McpServer>): [inPlugin: string, alone: string] {
  const safe = (name: string) => name.replace(/[^\w-]/g, "_");
  return [`mcp__plugin_${safe(server.from.name)}_${safe(server.name)}__`, neutralToolPrefix(safe(server.name))];
}

export function renameTools(text: string, item: Placed, draft: Draft, prefixOf: (server: string) => string): string {
  if (!text.includes("mcp__")) return text;
  // Later entries win, so the package's own server beats another's of the same name.
  const servers = draft.items.mcp
    .toReversed()
    .sort((a, b) => Number(a.from === item.from) - Number(b.from === item.from));
  const aliases = new Map(
    servers.flatMap((server) => publishedToolPrefixes(server).map((prefix) => [prefix, server.alias])),
  );
  return text.replace(/\b(mcp__[\w-]+?)(__|(?![\w-]))/g, (whole, server: string, separator: string) => {
    const alias = aliases.get(`${server}__`);
    if (alias === undefined) return whole;
    return separator ? prefixOf(alias) : prefixOf(alias).replace(/[-_]+$/, "");
  });
}

/** `kit:reviewer` means the item `reviewer` of the plugin `kit`. */
export function renameItems(text: string, item: Placed, draft: Draft, qualifier: string): string {
  const plugin = `${item.from.name}:`;
  if (!text.includes(plugin)) return text;
  const { skill, command, subagent } = draft.items;
  const siblings = [...skill, ...command, ...subagent].filter((sibling) => sibling.from === item.from);
  return text.replace(/(?<![\w.:@-])([\w.-]+:)([\w-]+)(?![\w:-])/g, (whole, prefix: string, name: string) => {
    const sibling = prefix === plugin && siblings.find((known) => known.name === name || known.fields.name === name);
    return sibling ? qualifier + sibling.alias : whole;
  });
}
