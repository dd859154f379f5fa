// The things that need approval, each with a digest of all that the approval is bound to.

import { readFileSync, realpathSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { ifExists } from "../base/files.ts";
import { sha256 } from "../base/hash.ts";
import { type Stamp, stampOf } from "../base/stamps.ts";
import { compareUtf8 } from "../base/text.ts";
import { isRecord } from "../base/values.ts";
import type { Item, McpServer, ServerDefinition } from "../model/items.ts";
import type { Lock } from "../model/lockfile.ts";
import type { Manifest } from "../model/manifest.ts";
import type { Part } from "../model/parts.ts";
import { MANIFEST_FILE, type Project } from "../model/project.ts";
import { OVERLAY } from "../model/selectors.ts";
import { findRecord } from "../model/server-record.ts";
import type { ReadPackage } from "../stage/contents.ts";
import { describeServer, powersOf } from "./powers.ts";

export interface Subject {
  digest: string;
  /** The package, `.agents` or the manifest that brings it. */
  origin: string;
  /** Set for a server. */
  server?: string;
  /** What would run. */
  lines: string[];
  /** The real path of the local folder that it comes from, which the user may trust through later changes. */
  folder?: string;
  /** Of files that the digest covers and that a launch would not otherwise watch. */
  stamps: Stamp[];
}

export interface Holdings {
  project: Project;
  manifest: Manifest;
  lock: Lock;
}

/** A package with the items that are in question: all of them, or those of one mode. */
export type Offered = ReadPackage & { items: Item[]; parts: Part[] };

const SCRIPT = /\.(m?[jt]s|cjs|py|sh|bash|rb|php|pl|ps1|jar)$/;

export function findSubjects(holdings: Holdings, packages: Offered[], manifestServers: Iterable<string>): Subject[] {
  const declared = [...manifestServers].flatMap((name) => {
    const server = holdings.manifest.servers.get(name);
    return server && !server.disabled
      ? [serverSubject(holdings, { name, package: MANIFEST_FILE, definition: server.definition })]
      : [];
  });
  return [...packages.flatMap((offered) => packageSubjects(holdings, offered)), ...declared];
}

function packageSubjects(
  holdings: Holdings,
  { module, agent, source, content, items, parts, include }: Offered,
): Subject[] {
  const folder = folderOf(holdings, module);
  const servers = items.filter((item) => item.kind === "mcp");
  if (servers.length + [...items, ...parts].flatMap(powersOf).length === 0) return [];
  // The approval holds in every mode, so it shows what this one leaves out too.
  const lines = [...content.items, ...content.parts].flatMap(powersOf);
  // The module and `include` count, since they decide which items are delivered, and whose data they get.
  const bound = ["package", module, agent, source.contentHash, ...(include ? [include] : [])];
  // Version 0.1 did not show these, so what was approved there does not cover them.
  const laterPowers = [
    ...content.parts.filter(({ kind }) => kind !== "extension"),
    ...content.items.filter(({ kind }) => kind === "mcp"),
  ].flatMap(powersOf);
  const digest = sha256(JSON.stringify(laterPowers.length > 0 ? [...bound, "parts"] : bound));
  return [
    { digest, origin: module, lines, folder, stamps: [] },
    ...servers.map((server) => ({ ...serverSubject(holdings, server), folder })),
  ];
}

function serverSubject(
  { project, manifest, lock }: Holdings,
  server: Pick<McpServer, "name" | "package" | "definition">,
): Subject {
  const { name, definition } = server;
  const record = findRecord(lock.servers, name, definition);
  const runsScripts = manifest.installScripts.includes(record?.name ?? name);
  const scripts = [MANIFEST_FILE, OVERLAY].includes(server.package) ? projectScripts(project, definition) : [];
  const stamps = scripts.map((file) => stampOf(file));
  const code = record && [
    record.package,
    record.version,
    record.integrity,
    record.registry,
    record.bin,
    record.tree_digest,
    record.tree,
  ];
  const bound = [
    "server",
    sortKeys(definition),
    code?.some(Boolean) ? code : null,
    runsScripts,
    scripts.map(digestOfFile),
  ];
  const pin = record?.package && record.version && `${record.package}@${record.version}`;
  const terms = [
    ...(pin ? [`locked to ${pin}${record.tree ? ` in a tree of ${record.tree.length}` : ""}`] : []),
    ...(record?.status === "unpinned" ? ["not pinned"] : []),
    ...(runsScripts ? ["with its install scripts"] : []),
  ];
  const line = `server ${name}: ${describeServer(definition)}${terms.length > 0 ? ` (${terms.join(", ")})` : ""}`;
  return { digest: sha256(JSON.stringify(bound)), origin: server.package, server: name, lines: [line], stamps };
}

/** `node tools/db.js` is one definition but another program in each checkout, so the script is bound too. */
function projectScripts({ root }: Project, server: ServerDefinition): string[] {
  if (server.transport !== "stdio") return [];
  const words = [
    ...(server.command.includes("/") ? [server.command] : []),
    ...server.args.filter((arg) => SCRIPT.test(arg)),
  ];
  return words.map((word) => resolve(root, server.cwd ?? ".", word)).filter((file) => file.startsWith(join(root, "/")));
}

function digestOfFile(file: string): string | undefined {
  return ifExists(() => (statSync(file).isFile() ? sha256(readFileSync(file)) : undefined));
}

export function folderOf({ project, manifest }: Omit<Holdings, "lock">, module: string): string | undefined {
  if (module === OVERLAY) return join(project.workspace, OVERLAY);
  const source = manifest.dependencies.find((dependency) => dependency.module === module)?.source;
  return source?.type === "path" ? ifExists(() => realpathSync.native(resolve(project.root, source.dir))) : undefined;
}

/** The order of `env` in a file changes nothing. */
function sortKeys(value: unknown): unknown {
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).filter(([, inner]) => inner !== undefined);
  return entries.sort(([a], [b]) => compareUtf8(a, b)).map(([key, inner]) => [key, sortKeys(inner)]);
}
