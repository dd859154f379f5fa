// A project as the list of everything that declares items in it.
import { BUNDLE } from "../../model/agent/agent.ts";
import type { StagedPackage } from "../../model/agent/placed.ts";
import type { Context } from "../../model/context.ts";
import type { Manifest } from "../../model/manifest/manifest.ts";
import type { McpServer } from "../../model/package/items.ts";
import { MANIFEST_FILE, type Project } from "../../model/project.ts";
import { type LockedTree, type ReadPackage, readPackages } from "./contents.ts";
import type { Overlay } from "./overlay.ts";

/** A manifest declares servers, and has no files of its own. */
export interface ManifestLayer {
  scope: "manifest";
  module: string;
  /** Where its relative paths start. */
  dir: string;
  servers: McpServer[];
}

export type Layer = ReadPackage | ManifestLayer;

export interface LayerSources {
  project: Project;
  manifest: Manifest;
  packages: LockedTree[];
  overlay: Overlay;
}

/** In the order in which items are listed. Among packages, it also decides which one keeps a name. */
export function layersOf(context: Context, sources: LayerSources): Layer[] {
  return [...readPackages(context, sources), manifestLayer(sources)];
}

export function manifestLayer({ project, manifest }: Pick<LayerSources, "project" | "manifest">): ManifestLayer {
  const origin = { scope: "manifest", package: MANIFEST_FILE, path: MANIFEST_FILE } as const;
  const servers = [...manifest.servers].map(
    ([name, { definition, disabled }]): McpServer => ({
      ...origin,
      kind: "mcp",
      name,
      definition,
      isDisabled: disabled,
    }),
  );
  return { scope: "manifest", module: MANIFEST_FILE, dir: project.root, servers };
}

/** For a layer of which no file is needed. */
export function withoutFiles(layer: Layer, dataDir = ""): StagedPackage {
  const { scope, module } = layer;
  const [name, dir] = layer.scope === "manifest" ? ["project", layer.dir] : [layer.content.name, ""];
  return { scope, module, name, plugin: BUNDLE, tree: { dir, entries: [] }, dataDir };
}
