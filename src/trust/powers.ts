// What in a package can run code or skip a permission prompt, each in a line that shows exactly what.

import { shellLine } from "../base/shell.ts";
import { inlineShellCommands } from "../model/inline-shell.ts";
import type { Document, Item, LocalServer, ServerDefinition } from "../model/items.ts";
import { isPart, PART_NOUNS, type Part } from "../model/parts.ts";
import { hideSecrets } from "../model/secrets.ts";

/** Keys of a handler that are shown in the line itself, or that change nothing about what runs. */
const PLAIN_HOOK_KEYS =
  /^(type|command|bash|matcher|if|timeout(Sec)?|async(Rewake)?|rewake\w+|statusMessage|once|loop_limit|failClosed)$/;
/** Frontmatter keys by which an item starts programs or approves tools. */
const POWERFUL_KEYS = /^(hooks|mcp[-_]?servers|allowed[-_]?tools|permission[-_]?mode|permissions?)$/i;

/** What an MCP server starts is left out: each is approved by itself. */
export function powersOf(item: Item | Part): string[] {
  if (isPart(item)) return item.power ? [`${PART_NOUNS[item.kind]} ${item.name} ${item.power}`] : [];
  if (item.kind === "mcp") {
    const helper = item.tuning?.unportable?.headersHelper;
    return helper ? [`server ${item.name} gets its headers from: ${helper}`] : [];
  }
  if (item.kind === "lsp") return [`language server ${item.name}: ${commandLineOf(item)}`];
  if (item.kind !== "hook") return documentPowers(item).map((power) => `${item.kind} ${item.name} ${power}`);
  const filters = [item.matcher, item.condition].filter(Boolean).join(", ");
  const more = Object.fromEntries(Object.entries(item.handler).filter(([key]) => !PLAIN_HOOK_KEYS.test(key)));
  const extras = Object.keys(more).length > 0 ? ` ${JSON.stringify(more)}` : "";
  return [`hook ${item.name}${filters && ` (${filters})`}: ${item.command ?? item.handler.type}${extras}`];
}

export function describeServer(server: ServerDefinition): string {
  if (server.transport === "stdio") return commandLineOf(server) + (server.cwd ? ` (in ${server.cwd})` : "");
  const { url, headers } = hideSecrets(server);
  return [url, ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`)].join(", ");
}

function commandLineOf(program: Pick<LocalServer, "command" | "args" | "env">): string {
  const { command, args, env } = hideSecrets({ ...program, transport: "stdio" });
  const variables = Object.entries(env).map(([name, value]) => `${name}=${shellLine([value])}`);
  return [...variables, shellLine([command, ...args])].join(" ");
}

function documentPowers({ body, fields }: Document): string[] {
  const declared = Object.entries(fields).filter(
    ([key, value]) => POWERFUL_KEYS.test(key) && value !== null && value !== "",
  );
  return [
    ...inlineShellCommands(body).map((command) => `runs: ${command}`),
    ...declared.map(([key, value]) => `has ${key}: ${typeof value === "string" ? value : JSON.stringify(value)}`),
  ];
}
