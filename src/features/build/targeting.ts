// `targets` and `x-<target>`: whom an item is meant for, and what each of them gets.
import { isDeepStrictEqual } from "node:util";
import { parseJson } from "../../base/json.ts";
import { asRecord, asString, isRecord, mapValues } from "../../base/values.ts";
import type { Document, Hook, Item, McpServer } from "../../model/package/items.ts";
import type { Tree } from "../../model/package/tree.ts";
import { asRule } from "../../pipeline/read/documents.ts";
import { MATCH_EVERYTHING } from "../../pipeline/read/hooks.ts";
import { describeItem, invalidSource, type Report } from "./problems.ts";
import { hasPlainFrontmatter, readSourceFile } from "./source.ts";

type Fields = Record<string, unknown>;

export interface Component {
  /** Without `targets` and overrides. */
  item: Item;
  /** Absent if it is meant for all. */
  targets?: string[];
  overrides: Map<string, Fields>;
  /** A document whose file says just what `item` does. */
  isVerbatim: boolean;
}

/** `known` has every target, selected or not. Other `x-` keys are the author's own. */
export function asComponent(item: Item, tree: Tree, known: string[], report: Report): Component {
  const fault = (problem: string, hint: string) =>
    report(invalidSource(item.path, `In ${describeItem(item)}, ${problem}`, hint));
  const stated = statedFields(item, tree);
  const overrides = new Map<string, Fields>();
  for (const target of "body" in item ? known : []) {
    const block = stated[`x-${target}`];
    if (isRecord(block)) overrides.set(target, block);
    else if (block !== undefined) fault(`\`x-${target}\` is not a block of keys`, "Indent its keys below it");
  }
  const listed = stated.targets === undefined ? undefined : [stated.targets].flat();
  const targets = listed?.flatMap((name) => known.filter((target) => target === name));
  if (listed && (listed.length === 0 || listed.length !== targets?.length))
    fault(`\`targets\` is ${JSON.stringify(stated.targets)}`, `List one or more of: ${known.join(", ")}`);

  const isDirective = (key: string) => key === "targets" || known.some((target) => key === `x-${target}`);
  const clean = (fields: Fields) => Object.fromEntries(Object.entries(fields).filter(([key]) => !isDirective(key)));
  const component = { item, targets, overrides, isVerbatim: false };
  if (item.kind === "hook") return { ...component, item: { ...item, handler: clean(item.handler) } };
  if (item.kind === "lsp") return { ...component, item: { ...item, options: clean(item.options) } };
  if (item.kind === "mcp") return { ...component, item: withPromptedValues(item, stated) };
  const isVerbatim = !Object.keys(stated).some(isDirective) && hasPlainFrontmatter(tree, item);
  return isVerbatim ? { ...component, isVerbatim } : { ...component, item: withFields(item, clean(item.fields)) };
}

export function isMeantFor({ targets }: Component, target: string): boolean {
  return targets?.includes(target) ?? true;
}

/** An override of `null` removes its key. */
export function itemFor({ item, overrides }: Component, target: string): Item {
  const override = overrides.get(target);
  if (!override || !("body" in item)) return item;
  const fields = Object.entries({ ...item.fields, ...override }).filter(([key]) => override[key] !== null);
  return withFields(item, Object.fromEntries(fields));
}

function withFields(item: Extract<Item, Document>, fields: Fields): Item {
  const changed = { ...item, fields, description: asString(fields.description)?.trim() || item.description };
  if (changed.kind === "skill") return { ...changed, wellFormed: false };
  return changed.kind === "rule" ? asRule(changed) : changed;
}

function statedFields(item: Item, tree: Tree): Fields {
  if ("body" in item) return item.fields;
  if (item.kind === "lsp") return item.options;
  const file = item.path.endsWith(".json") ? asRecord(parseJson(readSourceFile(tree, item.path), item.path)) : {};
  if (item.kind === "hook") return { ...groupOf(item, file), ...item.handler };
  const maps = [asRecord(file.mcpServers).mcpServers, file.mcpServers, file.mcp_servers, file.servers, file];
  return asRecord(maps.map(asRecord).find((map) => Object.hasOwn(map, item.name))?.[item.name]);
}

/** The entry that holds the handler and its matcher. `targets` there counts for all its handlers. */
function groupOf({ name, matcher, handler }: Hook, file: Fields): Fields | undefined {
  const groups = [asRecord(file.hooks).hooks, file.hooks, file].flatMap((events) => asRecord(events)[name] ?? []);
  return groups
    .map(asRecord)
    .filter((group) => (matcher ? group.matcher === matcher : MATCH_EVERYTHING.includes(asString(group.matcher) ?? "")))
    .find(({ hooks }) => [hooks].flat().some((other) => isDeepStrictEqual(other, handler)));
}

/** The reader turns `${user_config.x}` into a variable, for launches. An installed plugin can still ask for it. */
function withPromptedValues(server: McpServer, stated: Fields): McpServer {
  const restore = (values: Record<string, string>, written: unknown) =>
    mapValues(values, (value, key) => {
      const original = asString(asRecord(written)[key]);
      return original?.includes("${user_config.") ? original : value;
    });
  const { definition } = server;
  return definition.transport === "stdio"
    ? { ...server, definition: { ...definition, env: restore(definition.env, stated.env) } }
    : { ...server, definition: { ...definition, headers: restore(definition.headers, stated.headers) } };
}
