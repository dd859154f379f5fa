// Checks what each agent reads first in a built root.

import { posix } from "node:path";
import type { Code } from "../../base/codes.ts";
import { asRecord, asString, isRecord } from "../../base/values.ts";
import type { Agent } from "../../model/agent/agent.ts";
import type { Projection } from "../../model/agent/build.ts";
import type { Fault, Installer } from "../../model/agent/installer.ts";
import type { Diagnostic } from "../../model/diagnostic.ts";
import type { Contents } from "./listed-files.ts";
import type { ArtifactManifest } from "./manifest.ts";

export interface Root {
  manifest: ArtifactManifest;
  contents: Contents;
  /** `undefined` for a file that is missing or not JSON. */
  read(path: string): unknown;
}

const POINTERS = ["skills", "commands", "agents", "rules", "hooks", "mcpServers"];
const REBUILD = "Build the plugin again; generated documents are not for editing";

export function checkDocuments(root: Root, agents: Agent[]): Diagnostic[] {
  const ofTargets = root.manifest.projections.flatMap((projection) => {
    const installer = agents.find(({ id }) => id === projection.host)?.installer;
    const as =
      (code: Code) =>
      ({ path, message }: Fault): Diagnostic => ({
        code,
        severity: "error",
        message,
        location: { file: path, targets: [projection.host] },
        hint: REBUILD,
      });
    return [
      ...[
        ...malformed(root, projection),
        ...dangling(root, projection),
        ...(installer ? lostBarriers(root, projection, installer) : []),
      ].map(as("ARTIFACT_DOCUMENT")),
      ...otherIdentities(root, projection).map(as("ARTIFACT_VERSION")),
    ];
  });
  return [...ofTargets, ...checkPackageVersion(root)];
}

function malformed({ contents, read }: Root, { documents }: Projection): Fault[] {
  return Object.entries(documents).flatMap(([role, path]) => {
    if (!contents.has(path)) return { path, message: `the ${role} document is missing` };
    if (!path.endsWith(".json")) return [];
    const document = read(path);
    if (!isRecord(document)) return { path, message: "the file is not a JSON object" };
    const lacks = (what: string) => ({ path, message: `the file has no ${what}` });
    if (role === "plugin" && typeof document.name !== "string") return lacks("`name`");
    if (role === "hooks" && !isRecord(document.hooks)) return lacks("`hooks` object");
    if (role === "marketplace" && !Array.isArray(document.plugins)) return lacks("`plugins` list");
    if (role !== "mcp") return [];
    return Object.entries(asRecord(document.mcpServers ?? document))
      .filter(([, server]) => typeof (asRecord(server).command ?? asRecord(server).url) !== "string")
      .map(([name]) => lacks(`command or URL for the server \`${name}\``));
  });
}

function dangling({ manifest, contents, read }: Root, { host, documents }: Projection): Fault[] {
  const { plugin, hooks, mcp, entry } = documents;
  const paths = [...contents.keys()];
  const exists = (path: string) => path === "." || contents.has(path) || paths.some((p) => p.startsWith(`${path}/`));
  const check = (document: string | undefined, targets: string[]) =>
    document === undefined
      ? []
      : [...new Set(targets)]
          .filter((path) => !exists(path))
          .map((path) => ({
            path: document,
            message: `the file points at ${path}, which is not in the build's output`,
          }));
  const fields = asRecord(plugin && read(plugin));
  const { executables } = manifest;
  return [
    ...check(
      plugin,
      POINTERS.flatMap((key) => pointersOf(fields[key])),
    ),
    ...check(
      hooks ?? entry,
      executables.hooks.filter((hook) => hook.host === host).map(({ path }) => path),
    ),
    ...check(
      mcp,
      executables.mcpServers.filter(({ hosts }) => hosts.includes(host)).flatMap(({ path }) => path ?? []),
    ),
  ];
}

function lostBarriers({ manifest: { projections }, read }: Root, own: Projection, installer: Installer): Fault[] {
  const path = own.documents.plugin;
  const fields = path && read(path);
  if (!path || !isRecord(fields)) return [];
  const leaks = Object.entries(installer.fallsBackTo ?? {}).flatMap(([key, fallbacks]) => {
    const loaded = fields[key] === undefined ? fallbacks : pointersOf(fields[key]);
    return projections
      .filter((other) => other !== own)
      .flatMap(({ host, documents }) =>
        Object.values(documents)
          .filter((file) => loaded.includes(file))
          .map((file) => ({
            path,
            message: `\`${key}\` is missing, so ${own.host} loads ${file}, which is meant for ${host}`,
          })),
      );
  });
  return [...leaks, ...(installer.lostBarriers?.(own, projections, read) ?? [])];
}

function otherIdentities({ manifest: { application }, read }: Root, { documents }: Projection): Fault[] {
  const { plugin, marketplace } = documents;
  const listed = asRecord(marketplace && read(marketplace)).plugins;
  const claims = [
    { path: plugin, fields: plugin && read(plugin) },
    ...(Array.isArray(listed) ? listed.map((fields) => ({ path: marketplace, fields })) : []),
  ];
  return claims.flatMap(({ path = "", fields }) =>
    (["name", "version"] as const).flatMap((key) => {
      const value = asRecord(fields)[key];
      if (value === undefined || value === application[key]) return [];
      return { path, message: `its ${key} is ${JSON.stringify(value)}, but the plugin's is "${application[key]}"` };
    }),
  );
}

function checkPackageVersion({ manifest: { application, files }, read }: Root): Diagnostic[] {
  const path = "package.json";
  const version = asString(asRecord(read(path)).version);
  if (version === undefined || version === application.version) return [];
  // One that was merely copied may describe the author's tooling, and no agent reads its version.
  const isCopy = files.some((file) => file.path === path && file.kind === "copy");
  return [
    {
      code: "ARTIFACT_VERSION",
      severity: isCopy ? "warning" : "error",
      message: `its version is "${version}", but the plugin's is "${application.version}"`,
      location: { file: path },
      hint: "Give both the same version in the source, and build again",
    },
  ];
}

function pointersOf(value: unknown): string[] {
  return [value].flat().flatMap((path) => (typeof path === "string" ? posix.normalize(path).replace(/\/$/, "") : []));
}
