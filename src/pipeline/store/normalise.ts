// Steps 3 to 6 of building a tree, as docs/reference/content-hash.md numbers them. Every byte written here is hashed.
import { parse as parseToml, TomlError } from "smol-toml";
import { AgentpackError } from "../../base/errors.ts";
import { parseJson } from "../../base/json.ts";
import { decodeText, listSome } from "../../base/text.ts";
import { asRecord, asString, unique } from "../../base/values.ts";
import { checkLimit } from "../../model/limits.ts";
import type { FileEntry } from "../../model/package/tree.ts";
import { childOf, fileAt, followLinks, type Listing, nameOf } from "../sources/listing.ts";
import { type CatalogEntry, escapeLikeGo, parseCatalog } from "./catalog.ts";
import { copyFile, createDraft, type Draft, diskPath, readFile, writeFile } from "./draft.ts";
import {
  CATALOGS,
  CLAUDE_MANIFEST,
  CURSOR_MANIFEST,
  OMP_CATALOG,
  PACKAGE_MANIFEST,
  PACKAGE_MARKERS,
  PLUGIN_MANIFESTS,
  STUBBED_MANIFESTS,
} from "./markers.ts";

const NAMES_SHOWN = 12;
const ASK_AUTHOR = "Ask the package's author to correct it, or use another commit";

/** The result may be another draft. */
export function normalise(extracted: Draft): Draft {
  const isMarketplace = holdsAny(extracted.listing, CATALOGS) && !holdsAny(extracted.listing, PACKAGE_MARKERS);
  const draft = isMarketplace ? unwrapMarketplace(extracted) : extracted;
  if (!holdsAny(draft.listing, STUBBED_MANIFESTS)) writePackageStubs(draft);

  const source = STUBBED_MANIFESTS.find((path) => fileAt(draft.listing, path));
  if (!source) return draft;
  const missing = STUBBED_MANIFESTS.filter((path) => !fileAt(draft.listing, path));
  if (missing.length > 0) writeStubs(draft, missing, readManifest(draft, source));
  const servers = fileAt(draft.listing, ".mcp.json");
  if (servers && !draft.listing.entries.has("mcp.json") && !draft.listing.folders.has("mcp.json")) {
    copyFile(draft, diskPath(draft, servers.path), { ...servers, path: "mcp.json", executable: false });
  }
  return draft;
}

export function holdsAny(listing: Listing, markers: string[], folder = ""): boolean {
  return markers.some((marker) => fileAt(listing, childOf(folder, marker)));
}

/** A catalog of one plugin stands for that plugin: its folders for each agent are laid over one another. */
function unwrapMarketplace(draft: Draft): Draft {
  const present = CATALOGS.filter((path) => fileAt(draft.listing, path));
  const catalogs = present.length > 1 ? present.filter((path) => path !== OMP_CATALOG) : present;
  const entries = catalogs
    .toReversed()
    .flatMap((path) =>
      parseCatalog(decodeText(readFile(draft, path, "catalogBytes")), `${draft.module}/${path}`, draft.limits),
    );
  const names = unique(entries.map((entry) => entry.name));
  if (names.length !== 1) throw notOnePlugin(draft, entries, names);

  const local = entries.filter((entry) => entry.folder !== undefined);
  if (local.length === 0) {
    throw invalid(draft, `only lists \`${names[0]}\`, which lives elsewhere`, "Add the repository that holds it");
  }
  // The plugin is the marketplace's own folder, so there is nothing to unwrap.
  if (local.every((entry) => entry.folder === "")) return draft;

  const files = new Map<string, FileEntry>();
  let placed = 0;
  for (const entry of local) {
    for (const { path, source } of followLinks(draft.listing, pluginFolder(draft, entry), "")) {
      checkLimit(draft.limits, "packageFiles", Math.ceil(++placed / local.length), draft.module);
      if (source) files.set(path, source);
    }
  }
  const merged = { ...createDraft(draft), resolvedLinks: draft.resolvedLinks };
  for (const [path, source] of files) copyFile(merged, diskPath(draft, source.path), { ...source, path });
  return merged;
}

function pluginFolder(draft: Draft, { name, folder = "", anchored }: CatalogEntry): string {
  if (!anchored || folder === "") throw invalid(draft, `must give \`${name}\` a source of the form \`./folder\``);
  const manifests = PLUGIN_MANIFESTS.map((path) => childOf(folder, path)).filter((path) => fileAt(draft.listing, path));
  if (manifests.length === 0) {
    throw invalid(draft, `has no plugin manifest in \`${folder}\``, `Add \`${draft.module}/${folder}\` itself`);
  }
  const other = manifests.find((path) => readManifest(draft, path).name !== name);
  if (other) throw invalid(draft, `lists \`${name}\`, but \`${other}\` gives another name`);
  return folder;
}

function notOnePlugin(draft: Draft, entries: CatalogEntry[], names: string[]): AgentpackError {
  if (names.length === 0) return invalid(draft, "is a catalog without plugins");
  const example = entries.find((entry) => entry.folder)?.folder;
  return new AgentpackError("SEVERAL_PLUGINS", `\`${draft.module}\` is a catalog of ${names.length} plugins`, {
    details: { plugins: listSome(names, NAMES_SHOWN) },
    hint: `Add the folder of one plugin${example ? `, such as \`${draft.module}/${example}\`` : ""}`,
  });
}

function writePackageStubs(draft: Draft): void {
  if (!fileAt(draft.listing, PACKAGE_MANIFEST)) return;
  const { name, version, description } = readPackageManifest(draft);
  writeStubs(draft, [CLAUDE_MANIFEST, CURSOR_MANIFEST], {
    name: asString(name) || nameOf(draft.module),
    version: asString(version) || "0.0.1",
    description,
  });
}

function writeStubs(draft: Draft, paths: string[], source: Record<string, unknown>): void {
  const name = asString(source.name) || "plugin";
  const version = asString(source.version) || "1.0.0";
  const description = asString(source.description) || asString(source.displayName) || "";
  for (const path of paths) {
    const displayName = path === CURSOR_MANIFEST ? asString(source.displayName) || name : undefined;
    writeFile(draft, path, escapeLikeGo(JSON.stringify({ description, displayName, name, version }, null, 2)));
  }
}

function readPackageManifest(draft: Draft): Record<string, unknown> {
  try {
    return parseToml(decodeText(readFile(draft, PACKAGE_MANIFEST, "configBytes")));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw invalid(
      draft,
      `has an ${PACKAGE_MANIFEST} that is not valid TOML (line ${error.line}, column ${error.column})`,
    );
  }
}

function readManifest(draft: Draft, path: string): Record<string, unknown> {
  return asRecord(parseJson(readFile(draft, path, "configBytes"), `${draft.module}/${path}`));
}

function invalid({ module }: Draft, problem: string, hint = ASK_AUTHOR): AgentpackError {
  return new AgentpackError("INVALID_PACKAGE", `\`${module}\` ${problem}`, { hint });
}
