// Copilot runs the hooks of both copies of a plugin, and can only be told to leave out all installed ones.
import { join, resolve } from "node:path";
import { asRecord, asString, unique } from "../../base/values.ts";
import type { PluginIdentity, Setup, TrackedReads } from "../../model/agent/agent.ts";
import { readSettings } from "../../pipeline/plan/user-items.ts";

export interface InstalledCopies extends Pick<Setup, "alsoInstalled" | "replaces"> {
  /** The folders of the installed plugins that stay. */
  otherPlugins?: string[];
}

const CATALOGS = [
  "marketplace.json",
  ".plugin/marketplace.json",
  ".github/plugin/marketplace.json",
  ".claude-plugin/marketplace.json",
];
const MANIFESTS = CATALOGS.map((file) => file.replace("marketplace", "plugin"));

export function findInstalledCopies(reads: TrackedReads, home: string, packages: PluginIdentity[]): InstalledCopies {
  const isPackage = (name: unknown) => name !== undefined && packages.some((one) => one.name === name);
  const [settingsFile, direct] = [join(home, "settings.json"), join(home, "installed-plugins", "_direct")];
  // Copilot rewrites its files often, so they are read only once a name is known to match.
  const names =
    packages.length === 0
      ? []
      : [
          ...reads.keys(settingsFile, ["enabledPlugins"]).map(nameOf),
          ...reads
            .list(direct)
            .flatMap((folder) => MANIFESTS.map((file) => readSettings(reads, join(direct, folder, file)).name)),
        ];
  if (!names.some(isPackage)) return {};

  const settings = readSettings(reads, settingsFile);
  const records = [readSettings(reads, join(home, "config.json")).installedPlugins ?? []].flat().map(asRecord);
  const idOf = ({ name, marketplace }: Record<string, unknown>) =>
    marketplace ? `${name}@${marketplace}` : String(name);
  const switches = {
    ...Object.fromEntries(records.map((record) => [idOf(record), record.enabled])),
    ...asRecord(settings.enabledPlugins),
  };
  const enabled = Object.keys(switches).filter((id) => switches[id] !== false);
  const copies = enabled.filter((id) => isPackage(nameOf(id)));
  const others = enabled
    .filter((id) => !copies.includes(id))
    .map(
      (id) => asString(records.find((record) => idOf(record) === id)?.cache_path) ?? liveFolder(reads, settings, id),
    );
  const projectHasPlugins =
    reads.keys(join(reads.workspace, ".github", "copilot", "settings.json"), ["enabledPlugins"]).length > 0;
  if (copies.length === 0) return {};
  if (!projectHasPlugins && others.every((dir) => dir !== undefined)) return { replaces: copies, otherPlugins: others };
  return { alsoInstalled: unique(copies.map(nameOf)).map((name) => ({ name, file: settingsFile })) };
}

function nameOf(id: string): string {
  return id.replace(/@.*/s, "");
}

/** A plugin of a marketplace on this machine is loaded from where it lies. */
function liveFolder(reads: TrackedReads, settings: Record<string, unknown>, id: string): string | undefined {
  const marketplace = asRecord(settings.extraKnownMarketplaces)[id.slice(id.indexOf("@") + 1)];
  const dir = asString(asRecord(asRecord(marketplace).source).path);
  const entries = CATALOGS.flatMap((file) => (dir ? readSettings(reads, join(dir, file)).plugins : [])).map(asRecord);
  const source = asString(entries.find(({ name }) => name === nameOf(id))?.source);
  return dir && source && reads.exists(resolve(dir, source)) ? resolve(dir, source) : undefined;
}
