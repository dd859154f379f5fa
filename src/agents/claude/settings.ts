import { join } from "node:path";
import { asRecord, asString } from "../../base/values.ts";
import { readOrEmpty } from "../../features/settings/documents.ts";
import {
  listedIn,
  MARKETPLACES,
  marketplaceKeys,
  PLUGINS,
  pluginRelations,
  relocateMarketplaces,
} from "../../features/settings/marketplaces.ts";
import type { Place } from "../../model/agent/installer.ts";
import type { AgentSettings } from "../../model/agent/settings.ts";

export const claudeSettings: AgentSettings = {
  userFolder,
  projectFolder: ".claude",
  ownedKeys: marketplaceKeys(({ scope }) => ["--scope", scope]),
  commandKeys: [
    "apiKeyHelper",
    "awsAuthRefresh",
    "awsCredentialExport",
    "enableAllProjectMcpServers",
    "enabledMcpjsonServers",
    "env",
    "fileSuggestion",
    "gcpAuthRefresh",
    "hooks",
    "otelHeadersHelper",
    "permissions",
    "sandbox",
    "statusLine",
  ],
  relocate: relocateMarketplaces,
  offlineEnv: { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" },

  installed(_entries, { scope, workspace }, ask) {
    const marketplaces = listedIn(ask(["plugin", "marketplace", "list", "--json"]));
    // It also lists what was installed for other projects.
    const plugins = listedIn(ask(["plugin", "list", "--json"])).filter(
      ({ projectPath }) => projectPath === undefined || (scope === "project" && projectPath === workspace),
    );
    return [
      ...marketplaces.map(({ name }) => ({ key: MARKETPLACES, id: String(name) })),
      ...plugins.map(({ id, errors = [] }) => ({
        key: PLUGINS,
        id: String(id),
        problem: [errors].flat().join("; ") || undefined,
      })),
    ];
  },

  plugins: pluginRelations(true, (name, marketplace, site) => {
    const state = (file: string) => readOrEmpty(join(userFolder(site), "plugins", file));
    const installs = [asRecord(state("installed_plugins.json").plugins)[`${name}@${marketplace}`]].flat();
    return {
      copies: installs.flatMap((install) => asString(asRecord(install).installPath) ?? []),
      marketplace: asString(asRecord(state("known_marketplaces.json")[marketplace]).installLocation),
    };
  }),
};

function userFolder({ env, userDir }: Place): string {
  return env.CLAUDE_CONFIG_DIR || join(userDir, ".claude");
}
