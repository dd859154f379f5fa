// What the documents of several targets have in common.
import { posix } from "node:path";
import { asRecord, asString, mapValues } from "../../base/values.ts";
import type { Build, Identity } from "../../model/agent/build.ts";
import type { ServerDefinition, Subagent } from "../../model/package/items.ts";
import { fillRoots } from "../../model/package/roots.ts";
import { textsOf } from "../../model/package/variables.ts";
import { parseLauncher } from "../../pipeline/servers/launcher.ts";
import { describeItem } from "./problems.ts";

/** How `serverEntries` spells the plugin's folders, whatever the author wrote. */
export const ROOT = "${PLUGIN_ROOT}";
export const DATA = "${PLUGIN_DATA}";
export const LINK_KEYS = ["homepage", "repository", "license", "keywords"];

/** A server's entry, or the reason why the target can have none. */
export type ServerWriter = (server: ServerDefinition) => object | string;

export function basicManifest({ name, version, description = name }: Identity) {
  return { name, version, description };
}

export function authored({ fields }: Identity, keys: string[]): Record<string, unknown> {
  return Object.fromEntries(keys.map((key) => [key, fields[key]]));
}

export function authorOf({ name, fields: { author } }: Identity): { name: string; email?: string; url?: string } {
  const { name: stated = author, email, url } = asRecord(author);
  return { name: asString(stated) || name, email: asString(email), url: asString(url) };
}

export function marketplaceName({ name }: Identity): string {
  return `${name}-marketplace`;
}

/** Whether the root has one of these files so far. A target that would load it unasked needs a barrier. */
export function holdsAny(build: Build, paths: string[]): boolean {
  return build.files().some(({ path }) => paths.includes(path));
}

export function serverEntries(build: Build, target: string, write: ServerWriter): Record<string, object> | undefined {
  const paths = new Set(build.files().map(({ path }) => path));
  const entries = build.itemsFor(target).flatMap((item) => {
    if (item.kind !== "mcp") return [];
    const spelled = mapTexts(item.definition, (text) => fillRoots(text, { root: ROOT, data: DATA }));
    const entry = write(anchored(spelled, paths, !!item.isPortable && target !== "portable"));
    if (typeof entry !== "string") return [[item.name, entry] as const];
    build.unsupported(item, target, entry);
    return [];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

export function mapTexts<S extends ServerDefinition>(server: S, map: (text: string) => string): S {
  if (server.transport !== "stdio") return { ...server, url: map(server.url), headers: mapValues(server.headers, map) };
  const { command, args, env, cwd } = server;
  return { ...server, command: map(command), args: args.map(map), env: mapValues(env, map), cwd: cwd && map(cwd) };
}

/** Every `${…}` of a server. */
export function tokensOf(server: ServerDefinition): string[] {
  return textsOf(server).flatMap(([, text]) => text.match(/\$\{[^}]*\}/g) ?? []);
}

/** Dropping one of these would offer more tools than meant, or a server that cannot sign in. */
export function lostOption(server: ServerDefinition, kept?: "tools" | "oauth"): string | undefined {
  if (server.tools && kept !== "tools") return "it cannot limit a server to some `tools`";
  const hasClient = server.transport !== "stdio" && server.oauth?.clientId;
  return hasClient && kept !== "oauth" ? "it takes no OAuth client id" : undefined;
}

/** Targets share a subagent's file, so it cannot be converted for one of them. */
export function reportLooseSubagents(
  build: Build,
  target: string,
  lost: (subagent: Subagent) => string | undefined,
): void {
  for (const item of build.itemsFor(target)) {
    const limit = item.kind === "subagent" && lost(item);
    if (!limit) continue;
    build.report({
      code: "BUILD_UNSUPPORTED",
      severity: "warning",
      message: `${target} does not enforce \`${limit}\` of ${describeItem(item)}`,
      location: { file: item.path, targets: [target] },
      hint: "State the limit both ways: as `tools` and as `readonly: true`",
    });
  }
}

export function unlessEmpty<T extends object>(value: T): T | undefined {
  return Object.values(value).some((entry) => entry !== undefined) ? value : undefined;
}

/**
 * Agents start a server in different folders, so a `./` path to a file of the plugin is made to say so. So is a bare
 * path, if the server was written to start in the plugin's root.
 */
function anchored(server: ServerDefinition, paths: Set<string>, expectsRoot: boolean): ServerDefinition {
  if (server.transport !== "stdio") return server;
  const isRelative = server.cwd !== undefined && !/^(?:[/$~]|[a-z]:)/i.test(server.cwd);
  const cwd = isRelative ? `${ROOT}/${posix.normalize(server.cwd ?? "")}`.replace(/(?:\/\.?)+$/, "") : server.cwd;
  if (cwd && cwd !== ROOT) return { ...server, cwd };
  const anchor = (word: string) => (word.startsWith("./") && paths.has(word.slice(2)) ? ROOT + word.slice(1) : word);
  const takesBarePaths = expectsRoot && parseLauncher(server).kind !== "docker";
  const args = server.args.map((arg) =>
    takesBarePaths && /[./]/.test(arg) && paths.has(arg) ? `${ROOT}/${arg}` : anchor(arg),
  );
  return { ...server, command: anchor(server.command), args, cwd };
}
