// Plugins and their marketplaces, in the two keys that more than one agent uses for them.
import { join } from "node:path";
import { parseJson } from "../../base/json.ts";
import { asRecord, asString, isRecord, mapValues } from "../../base/values.ts";
import type {
  AgentSettings,
  Entry,
  OwnedKey,
  PluginRelations,
  Ref,
  SettingsLocation,
  Values,
} from "../../model/agent/settings.ts";
import { requiredPlugins } from "../../pipeline/read/manifests.ts";
import { readOrEmpty } from "./documents.ts";
import { resolvePath } from "./paths.ts";

export const PLUGINS = "enabledPlugins";
export const MARKETPLACES = "extraKnownMarketplaces";
const MANIFEST = ".claude-plugin/plugin.json";
const CATALOG = ".claude-plugin/marketplace.json";
/** For each kind of source that `marketplace add` takes, the field that says where it is. */
const ADDRESSES = new Map([
  ["directory", "path"],
  ["file", "path"],
  ["github", "repo"],
  ["git", "url"],
  ["url", "url"],
]);

/** `flags` gives what follows each command, or nothing where the agent's commands cannot serve the site. */
export function marketplaceKeys(flags: (site: SettingsLocation) => string[] | undefined): [OwnedKey, OwnedKey] {
  const command = (site: SettingsLocation, ...words: string[]) => {
    const rest = flags(site);
    return rest && ["plugin", ...words, ...rest];
  };
  const isBuiltIn = ({ id }: Entry) => id.endsWith("@builtin");
  return [
    {
      key: MARKETPLACES,
      fault({ value }) {
        const source = sourceOf(value);
        if (typeof source.source !== "string") return 'needs a `source` such as {"source": "github", "repo": "a/b"}';
        const field = ADDRESSES.get(source.source);
        return field && !/^[^-]/.test(asString(source[field]) ?? "") ? `has no valid \`${field}\`` : undefined;
      },
      fetch({ value }, site) {
        const address = addressOf(value, site);
        return address === undefined ? undefined : command(site, "marketplace", "add", address);
      },
    },
    {
      key: PLUGINS,
      fault({ id, value }) {
        if (!/^\w[^\s@/\\]*@\w[^\s@/\\]*$/.test(id)) return "is not of the form plugin@marketplace";
        return typeof value === "boolean" ? undefined : "is neither true nor false";
      },
      isIgnored: isBuiltIn,
      fetch: (entry, site) => (entry.value && !isBuiltIn(entry) ? command(site, "install", entry.id) : undefined),
    },
  ];
}

export const relocateMarketplaces: AgentSettings["relocate"] = (template, site, move) => {
  const marketplaces = template[MARKETPLACES];
  if (!isRecord(marketplaces)) return template;
  const moved = mapValues(marketplaces, (value) => {
    const path = localPath(value);
    return path ? { ...asRecord(value), source: { ...sourceOf(value), path: move(path, site.workspace) } } : value;
  });
  return { ...template, [MARKETPLACES]: moved };
};

export interface Whereabouts {
  /** The folders that the agent copied the plugin to. */
  copies: string[];
  /** The folder of its marketplace. */
  marketplace?: string;
}

export function pluginRelations(
  enablesRequired: boolean,
  locate: (name: string, marketplace: string, site: SettingsLocation, all: Entry[]) => Whereabouts,
): PluginRelations {
  return {
    enablesRequired,
    entryOf: ({ name, marketplace }) => pluginRef(name, marketplace),
    marketplaceOf: ({ id }) => ({ key: MARKETPLACES, id: id.slice(id.indexOf("@") + 1) }),
    requiredBy({ key, id, value }, site, all) {
      const [name, marketplace] = id.split("@");
      if (key !== PLUGINS || !value || !name || !marketplace) return [];
      return declarationsOf(name, locate(name, marketplace, site, all))
        .flatMap((data) => requiredPlugins([{ path: MANIFEST, data }]) ?? [])
        .map((required) => pluginRef(required.name, required.marketplace ?? marketplace));
    },
  };
}

export function pluginRef(name: unknown, marketplace: unknown): Ref {
  return { key: PLUGINS, id: `${name}@${marketplace}` };
}

/** Where a marketplace on this machine is. */
export function folderOf(marketplace: unknown, site: SettingsLocation): string | undefined {
  const path = localPath(marketplace);
  return path && resolvePath(site.workspace, path, site);
}

/** The objects in the list that an agent printed. */
export function listedIn(output: string): Values[] {
  return [parseJson(output, "its answer")].flat().map(asRecord);
}

/** A plugin's dependencies are in its manifest, or in its entry of the catalog. */
function declarationsOf(name: string, { copies, marketplace }: Whereabouts): Values[] {
  const manifestIn = (folder: string) => readOrEmpty(join(folder, MANIFEST));
  if (!marketplace) return copies.map(manifestIn);
  const catalog = [readOrEmpty(join(marketplace, CATALOG)).plugins].flat().map(asRecord);
  const entry = catalog.find((plugin) => plugin.name === name) ?? {};
  const original = typeof entry.source === "string" ? [join(marketplace, entry.source)] : [];
  return [entry, ...[...copies, ...original].map(manifestIn)];
}

function addressOf(marketplace: unknown, site: SettingsLocation): string | undefined {
  const source = sourceOf(marketplace);
  const field = ADDRESSES.get(String(source.source));
  if (!field) return undefined;
  return folderOf(marketplace, site) ?? `${source[field]}${source.ref ? `#${source.ref}` : ""}`;
}

function localPath(marketplace: unknown): string | undefined {
  const { source, path } = sourceOf(marketplace);
  return ADDRESSES.get(String(source)) === "path" ? asString(path) : undefined;
}

function sourceOf(marketplace: unknown): Values {
  return asRecord(asRecord(marketplace).source);
}
