// What a folder's catalogs offer. They are a stranger's text: no entry reaches this machine's files.

import { realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { AgentpackError } from "../../base/errors.ts";
import { ifExists } from "../../base/files.ts";
import { parseJson } from "../../base/json.ts";
import { isWithin } from "../../base/paths.ts";
import { asRecord, asString } from "../../base/values.ts";
import { limitsFrom } from "../../model/limits.ts";
import { isCommit, isShortCommit } from "../../model/manifest/constraint.ts";
import { isPlainSegment } from "../../model/module-id.ts";
import { below, isNamedByKey, type RemoteSource } from "../../model/source.ts";
import { githubSource } from "../../model/sources/github.ts";
import { type CatalogEntry, parseCatalog, readableEntries } from "../store/catalog.ts";
import { CATALOGS } from "../store/markers.ts";
import type { SourceOverview } from "../store/store.ts";
import { innerFolder, readNetworkUrl } from "./spec.ts";
import { describeWanted, type ResolveContext, type WantedSource } from "./wanted-source.ts";

export interface Marketplace {
  label: string;
  /** One for each name, from the first catalog that can deliver it. */
  offers: Offer[];
  /** `null` for a plugin that was withdrawn. */
  renames: Map<string, unknown>;
}

export type Offer = { name: string; description?: string } & Outcome;
type Outcome = { target: WantedSource; caveat?: string; refusal?: undefined } | { refusal: string };

const NAMES_SHOWN = 12;
const ITEM_FIELDS = ["skills", "commands", "agents", "hooks", "mcpServers", "lspServers"];
const LEAVES = "its source is not a folder inside the repository";

export function readMarketplace(
  catalog: WantedSource,
  overview: SourceOverview,
  { context, root }: Omit<ResolveContext, "store">,
): Marketplace {
  const label = describeWanted(catalog);
  const reader = { limits: limitsFrom(context.env), reporter: context.reporter };
  const offers = new Map<string, Offer>();
  const renames = new Map<string, unknown>();
  for (const file of overview.catalogs) {
    // An unreadable catalog is a warning for a package, but an error for a marketplace that has no other.
    const isVital = overview.catalogs.length === 1 && !overview.isPackage;
    const listed = isVital
      ? parseCatalog(file.text, `${file.file} of ${label}`, reader.limits)
      : readableEntries([file], label, reader);
    const entries = listed.filter(({ name }) => name !== "");
    if (entries.length === 0) continue;
    const byName = sharedFolders(entries);
    // Without its entry's name, a marketplace's own folder would be the marketplace again.
    if (!overview.isPackage) byName.add("");
    // Without an entry's name, the store finds a definition only in the usual catalogs, and in a repository only at its root.
    const isFoundUnasked =
      CATALOGS.includes(file.file) && (catalog.source.type === "path" || catalog.source.path === "");
    for (const entry of entries) if (!isFoundUnasked && itemFieldsOf(entry).length > 0) byName.add(entry.folder);
    for (const entry of entries) {
      const earlier = offers.get(entry.name);
      if (earlier && earlier.refusal === undefined) continue;
      const outcome = follow(entry, catalog, byName, root);
      offers.set(entry.name, { name: entry.name, description: asString(entry.fields.description), ...outcome });
    }
    for (const [old, now] of Object.entries(asRecord(asRecord(parseJson(file.text, file.file)).renames))) {
      if (!renames.has(old)) renames.set(old, now);
    }
  }
  return { label, offers: [...offers.values()], renames };
}

export function takeOffer(marketplace: Marketplace, wanted: string, { context }: ResolveContext): WantedSource {
  const { label, offers, renames } = marketplace;
  const named = (name: unknown) => offers.find((offer) => offer.name === name);
  const offer = named(wanted) ?? named(renames.get(wanted));
  if (!offer) throw unknownPlugin(marketplace, wanted);
  if (offer.refusal !== undefined) {
    throw new AgentpackError("ENTRY_REFUSED", `\`${offer.name}\` of ${label} cannot be added: ${offer.refusal}`, {
      hint: "Choose the other plugins with --plugin. If this plugin has a Git repository, add it by that URL",
    });
  }
  if (offer.name !== wanted) context.reporter.info(`${label} has renamed \`${wanted}\` to \`${offer.name}\``);
  if (offer.caveat) context.reporter.warn(`\`${offer.name}\` of ${label}: ${offer.caveat}`);
  return offer.target;
}

export function listNames(names: string[], shown = NAMES_SHOWN): string {
  return names.slice(0, shown).join(", ") + (names.length > shown ? ` and ${names.length - shown} more` : "");
}

function unknownPlugin({ label, offers, renames }: Marketplace, wanted: string): AgentpackError {
  const typed = wanted.toLowerCase();
  const isAlike = (name: string) => name.toLowerCase().includes(typed) || typed.includes(name.toLowerCase());
  const names = offers.map(({ name }) => name).sort((a, b) => Number(isAlike(b)) - Number(isAlike(a)));
  const problem = renames.has(wanted) ? "no longer has the" : "has no";
  return new AgentpackError("UNKNOWN_PLUGIN", `${label} ${problem} plugin \`${wanted}\``, {
    details: { plugins: listNames(names) },
    hint: "Give --plugin one of the catalog's names, or leave out --plugin to see them all",
  });
}

function sharedFolders(entries: CatalogEntry[]): Set<string | undefined> {
  const firstNames = new Map(entries.toReversed().map(({ folder, name }) => [folder, name]));
  return new Set(entries.filter(({ folder, name }) => firstNames.get(folder) !== name).map(({ folder }) => folder));
}

function follow(entry: CatalogEntry, catalog: WantedSource, byName: Set<string | undefined>, root: string): Outcome {
  const { name, fields } = entry;
  // The name may become a manifest key, or end a module id.
  if (!isPlainSegment(name) || /[#@]/.test(name))
    return { refusal: "its name holds a slash, `#`, `@` or a control character" };
  const source = asRecord(fields.source);
  const kind = typeof fields.source === "string" ? "local" : asString(source.source);
  const url = asString(source.url) ?? "";
  const path = asString(source.path) ?? "";
  switch (kind) {
    case "local":
      return followLocal(name, entry.folder, catalog, byName.has(entry.folder), root);
    case "github":
      return followRemote(entry, repositoryAt(asString(source.repo) ?? ""));
    case "url":
    case "git":
    case "git-subdir":
      if (/^\.(\/|$)/.test(url)) return followLocal(name, innerFolder(`${url}/${path}`), catalog, false, root);
      return followRemote(entry, repositoryAt(url));
    case undefined:
      return { refusal: "it names no source" };
    default:
      return { refusal: `its source is \`${kind}\`, and only a Git repository can be pinned to a commit` };
  }
}

function followLocal(
  name: string,
  path: string | undefined,
  catalog: WantedSource,
  needsName: boolean,
  root: string,
): Outcome {
  const folder = path === undefined ? undefined : innerFolder(path);
  if (folder === undefined) return { refusal: LEAVES };
  if (catalog.source.type === "path" && leadsOutside(resolve(root, catalog.source.dir), folder))
    return { refusal: LEAVES };
  const source = { ...below(catalog.source, folder), ...(needsName && { plugin: name }) };
  return { target: { source, ref: catalog.ref, isLiteral: catalog.isLiteral, entry: name, catalog: catalog.source } };
}

function leadsOutside(dir: string, folder: string): boolean {
  const real = ifExists(() => realpathSync.native(join(dir, folder)));
  return real !== undefined && !isWithin(realpathSync.native(dir), real);
}

function followRemote(entry: CatalogEntry, repository: RemoteSource | undefined): Outcome {
  const { name, fields } = entry;
  if (!repository) return { refusal: "its source is not a repository on an HTTP or SSH host" };
  const { path, sha, ref } = asRecord(fields.source);
  const folder = innerFolder(asString(path) ?? "");
  if (folder === undefined) return { refusal: LEAVES };
  if (sha && !(typeof sha === "string" && (isCommit(sha) || isShortCommit(sha))))
    return { refusal: "its `sha` is not a commit id" };
  // In a module id, these would start a ref or an entry's name.
  if (isNamedByKey(repository) && /[^/][#@]/.test(folder)) return { refusal: "its folder has `#` or `@` in its name" };
  const defined = itemFieldsOf(entry).map((field) => `\`${field}\``);
  return {
    target: {
      source: { ...repository, path: folder },
      ref: asString(sha || ref) || undefined,
      isLiteral: true,
      entry: name,
    },
    caveat:
      defined.length > 0
        ? `the plugin is taken as its own repository defines it, without the catalog entry's ${defined.join(", ")}`
        : undefined,
  };
}

function itemFieldsOf({ fields }: CatalogEntry): string[] {
  return ITEM_FIELDS.filter((field) => fields[field] !== undefined);
}

export function repositoryAt(address: string): RemoteSource | undefined {
  if (/^[\w-]+\/[\w.-]+$/.test(address)) return githubSource(address.split("/"));
  const spec = readNetworkUrl(address);
  if (spec?.type === "git") return { type: "git", url: spec.url, path: "" };
  return spec?.type === "github" ? spec.source : undefined;
}
