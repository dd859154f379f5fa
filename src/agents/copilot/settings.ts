import { join } from "node:path";
import { findEntry } from "../../features/settings/entries.ts";
import {
  folderOf,
  listedIn,
  MARKETPLACES,
  marketplaceKeys,
  PLUGINS,
  pluginRef,
  pluginRelations,
  relocateMarketplaces,
} from "../../features/settings/marketplaces.ts";
import type { Place } from "../../model/agent/installer.ts";
import type { AgentSettings } from "../../model/agent/settings.ts";

// Its commands know no scope: run for a project, they would enable the plugins in every other one too.
const [marketplaces, plugins] = marketplaceKeys(({ scope }) => (scope === "user" ? [] : undefined));

export const copilotSettings: AgentSettings = {
  userFolder,
  projectFolder: ".github/copilot",
  alsoReads: ".claude/settings.json",
  allowsComments: true,
  ownedKeys: [{ ...marketplaces, fetchesOnce: true }, plugins],
  commandKeys: ["hooks", "statusLine"],
  relocate: relocateMarketplaces,
  offlineEnv: { COPILOT_OFFLINE: "true", COPILOT_AUTO_UPDATE: "false" },

  installed: (_entries, _site, ask) => [
    ...listedIn(ask(["plugin", "marketplace", "list", "--json"])).map(({ name }) => ({
      key: MARKETPLACES,
      id: String(name),
    })),
    ...listedIn(ask(["plugin", "list", "--json"])).map(({ name, marketplace }) => pluginRef(name, marketplace)),
  ],

  // A local marketplace's plugins are loaded where they are.
  plugins: pluginRelations(false, (name, marketplace, site, all) => ({
    copies: [join(userFolder(site), "installed-plugins", marketplace, name)],
    marketplace: folderOf(findEntry(all, { key: MARKETPLACES, id: marketplace })?.value, site),
  })),

  notes(template, { scope }) {
    if (scope === "user") return [];
    const others = Object.keys(template).filter((key) => key !== PLUGINS && key !== MARKETPLACES);
    return [
      "Copilot installs a repository's plugins by itself, once you trust the folder",
      ...(others.length > 0
        ? [`Copilot takes few settings from a repository, and may ignore ${others.join(", ")}`]
        : []),
    ];
  },
};

function userFolder({ env, userDir }: Place): string {
  return env.COPILOT_HOME || join(userDir, ".copilot");
}
