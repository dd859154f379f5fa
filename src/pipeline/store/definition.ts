// Step 2 of building a tree: a catalog entry stands in for the plugin's manifest.
import { AgentpackError } from "../../base/errors.ts";
import { parseJson } from "../../base/json.ts";
import { asRecord } from "../../base/values.ts";
import { ENTRY_MARKER } from "../../model/package/tree.ts";
import { isNamedByKey, type Source } from "../../model/source.ts";
import { fileAt } from "../sources/listing.ts";
import type { CatalogEntry } from "./catalog.ts";
import { type Draft, readFile, removeFile, writeFile } from "./draft.ts";
import { CLAUDE_MANIFEST, PLUGIN_MANIFESTS } from "./markers.ts";

const LIST_FIELDS = ["commands", "agents", "skills", "rules"];

/** The first entry for `folder`, as the catalog sees it, that has the source's entry name if it has one. */
export function findDefinition(entries: CatalogEntry[], folder: string, { plugin }: Source): CatalogEntry | undefined {
  const named = entries.filter(({ name }) => name === (plugin ?? name));
  const exact = named.find((entry) => entry.folder === folder);
  return exact ?? (plugin ? named.find(({ folders }) => folders.includes(folder)) : undefined);
}

export function entryNotFound(module: string, plugin: string): AgentpackError {
  return new AgentpackError("PLUGIN_NOT_FOUND", `no catalog lists the folder of \`${module}\` as \`${plugin}\``, {
    hint: "Check the name. If the entry was renamed or moved, remove the dependency, and add it again with --plugin",
  });
}

/** A path that the entry declares and the folder lacks is reported when the package is read, as for any manifest. */
export function applyDefinition(draft: Draft, entry: CatalogEntry, source: Source): void {
  overrideManifests(draft, entry);
  if (!fileAt(draft.listing, CLAUDE_MANIFEST)) writeFile(draft, CLAUDE_MANIFEST, entry.manifest());
  // Where the module id does not name the entry, a file in the tree does.
  if (source.plugin && !isNamedByKey(source)) {
    removeFile(draft, ENTRY_MARKER);
    writeFile(draft, ENTRY_MARKER, source.plugin);
  }
}

/** A shared folder's own manifests describe all of it. The entry's fields win, and its lists are the only ones. */
function overrideManifests(draft: Draft, entry: CatalogEntry): void {
  const hasLists = LIST_FIELDS.some((field) => entry.fields[field] != null);
  const manifests = PLUGIN_MANIFESTS.filter((path) => fileAt(draft.listing, path)).map((path) => ({
    path,
    fields: asRecord(parseJson(readFile(draft, path, "configBytes"), `${draft.module}/${path}`)),
  }));
  for (const { path, fields } of manifests) {
    const kept = Object.entries(fields).filter(([key]) => !(hasLists && LIST_FIELDS.includes(key)));
    const own = path === CLAUDE_MANIFEST ? asRecord(parseJson(entry.manifest(), entry.name)) : {};
    removeFile(draft, path);
    writeFile(draft, path, `${JSON.stringify({ ...Object.fromEntries(kept), ...own }, null, 2)}\n`);
  }
}
