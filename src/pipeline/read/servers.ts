// A package's MCP servers and language servers.

import { isDeepStrictEqual } from "node:util";
import { compareUtf8 } from "../../base/text.ts";
import { asRecord, asString, isRecord, mapValues } from "../../base/values.ts";
import { checkLimit } from "../../model/limits.ts";
import type { LanguageServer, McpServer } from "../../model/package/items.ts";
import { textList, textMap } from "./fields.ts";
import { findFile } from "./files.ts";
import { isAgentPlugin } from "./formats.ts";
import { BUILT_MANIFEST, OVERLAY_LAYOUT } from "./layouts.ts";
import type { Config } from "./manifests.ts";
import { missingProgram } from "./named-files.ts";
import { type Reading, unlessUnusable, unusable, warn } from "./reading.ts";
import { normalizeReferences, parseServerDefinition, tuningOf } from "./server-definition.ts";

interface ServerFormat<T> {
  noun: string;
  /** Keys under which a file may hold its servers. Without one, the file is the map. */
  wrappers: string[];
  parse: (value: unknown, label: string, path: string) => T | undefined;
}

export function readMcpServers(reading: Reading, configs: Config[]): McpServer[] {
  const portable = configs.filter((config) => isPortableConfig(reading, config)).map(({ path }) => path);
  const servers = readServers(reading, configs, {
    noun: "MCP server",
    wrappers: ["mcpServers", "mcp_servers", "servers"],
    parse: (value, label, path) => {
      const { disabled, enabled } = asRecord(value);
      if (disabled === true || enabled === false) {
        warn(reading, "ITEM_SKIPPED", path, `${label} is switched off, so it is skipped`);
        return undefined;
      }
      const definition = parseServerDefinition(value, label);
      return { kind: "mcp" as const, definition, tuning: tuningOf(asRecord(value), label) };
    },
  });
  return servers.map((server) => {
    const { definition, path } = server;
    if (definition.transport !== "stdio" || !portable.includes(path))
      return { ...server, missingFile: missingProgram(reading, definition) };
    const missingFile = missingProgram(reading, { ...definition, cwd: definition.cwd || "." });
    return { ...server, missingFile, isPortable: true };
  });
}

/** A portable plugin's `mcp.json`, or the same file under another name. */
function isPortableConfig(reading: Reading, { path, data }: Config): boolean {
  const { root, layout } = reading;
  // In a built root, Claude Code's file stands for all targets.
  if (layout === OVERLAY_LAYOUT || (findFile(root, BUILT_MANIFEST) && findFile(root, ".mcp.json"))) return false;
  const isTheFile = path === findFile(root, "mcp.json")?.path || /agent-plugins/.test(asString(data.$schema) ?? "");
  return isTheFile && isAgentPlugin(reading);
}

export function readLanguageServers(reading: Reading, configs: Config[]): LanguageServer[] {
  return readServers(reading, configs, {
    noun: "Language server",
    wrappers: ["lspServers"],
    parse: parseLanguageServer,
  });
}

function readServers<T>(reading: Reading, configs: Config[], { noun, wrappers, parse }: ServerFormat<T>) {
  const servers = new Map<string, { path: string; server: T }>();
  for (const { path, data } of configs) {
    const wrapped = wrappers.map((key) => data[key]).find(isServerMap);
    for (const [name, value] of Object.entries(wrapped ?? data)) {
      if (/^[$_/]/.test(name) && !isRecord(value)) continue;
      const label = `${noun} \`${name}\` in ${path}`;
      const [server] = unlessUnusable(
        reading,
        () => {
          if (!name.trim()) throw unusable(`${label} has no name`);
          checkLimit(reading.limits, "nameLength", name.length, `A server's name in ${path}`);
          return parse(value, label, path);
        },
        path,
      );
      const earlier = servers.get(name);
      if (!server || isDeepStrictEqual(earlier?.server, server)) continue;
      // A built root spells each server once for every target, and Claude Code's file says the most.
      if (earlier && findFile(reading.root, BUILT_MANIFEST)) {
        if (path !== ".mcp.json") continue;
      } else if (earlier) warn(reading, "ITEM_REPLACED", path, `${label} replaces the one in ${earlier.path}`);
      servers.set(name, { path, server });
    }
  }
  return [...servers]
    .sort(([a], [b]) => compareUtf8(a, b))
    .map(([name, { path, server }]) => ({
      name,
      scope: reading.scope,
      package: reading.module,
      path,
      format: reading.layout.format,
      ...server,
    }));
}

/** A server may itself be called `servers`. */
function isServerMap(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && typeof (value.command ?? value.url) !== "string";
}

function parseLanguageServer(
  value: unknown,
  label: string,
): Omit<LanguageServer, "name" | "scope" | "package" | "path"> {
  const { command, args, env, fileExtensions, extensionToLanguage = fileExtensions, ...options } = asRecord(value);
  if (typeof command !== "string" || !command.trim()) throw unusable(`${label} has no \`command\``);
  const languages = Object.entries(textMap(extensionToLanguage, `${label} has an \`extensionToLanguage\` that`));
  if (languages.length === 0) throw unusable(`${label} has no \`extensionToLanguage\``);
  return {
    kind: "lsp",
    command,
    args: textList(args, `${label} has an \`args\` that`),
    env: mapValues(textMap(env, `${label} has an \`env\` that`), normalizeReferences),
    extensionToLanguage: Object.fromEntries(languages.map(([suffix, id]) => [suffix.replace(/^\*?\.?/, "."), id])),
    options,
  };
}
