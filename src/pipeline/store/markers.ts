// The files that steer how a tree is built. They are part of the content hash: a change here needs a new prefix.

export const CLAUDE_MANIFEST = ".claude-plugin/plugin.json";
export const CURSOR_MANIFEST = ".cursor-plugin/plugin.json";
export const CODEX_MANIFEST = ".codex-plugin/plugin.json";
/** The manifests that stand in for one another, in order of preference. */
export const STUBBED_MANIFESTS = [CLAUDE_MANIFEST, CURSOR_MANIFEST, CODEX_MANIFEST];
export const PLUGIN_MANIFESTS = [...STUBBED_MANIFESTS, ".omp-plugin/plugin.json"];
export const PACKAGE_MANIFEST = "agentpack.toml";
export const PACKAGE_MARKERS = [...PLUGIN_MANIFESTS, "SKILL.md", PACKAGE_MANIFEST];

export const OMP_CATALOG = ".omp-plugin/marketplace.json";
/** In search order. */
export const CATALOGS = [
  ".claude-plugin/marketplace.json",
  ".cursor-plugin/marketplace.json",
  ".agents/plugins/marketplace.json",
  OMP_CATALOG,
];
/** Files that need not be catalogs, or that packages carry on the side. Such a one counts where nothing else would. */
export const FALLBACK_CATALOGS = [
  ".grok-plugin/marketplace.json",
  ".plugin/marketplace.json",
  "marketplace.json",
  ".agents/plugins/api_marketplace.json",
  ".grok-plugin/plugin.json",
  CLAUDE_MANIFEST,
];
/** Those after `CATALOGS` are read for an entry that is asked for by name, and steer nothing else. */
export const ALL_CATALOGS = [
  ...CATALOGS,
  ".codex-plugin/marketplace.json",
  ".github/plugin/marketplace.json",
  ...FALLBACK_CATALOGS,
];
export const ROOT_MARKERS = [...PACKAGE_MARKERS, ...CATALOGS];

/** Every place of a catalog that may define the package in `folder`. */
export function catalogsAbove(folder: string): string[] {
  const segments = folder.split("/").filter(Boolean);
  const bases = Array.from({ length: segments.length + 1 }, (_, depth) => segments.slice(0, depth));
  return bases.flatMap((base) => ALL_CATALOGS.map((file) => [...base, file].join("/")));
}
