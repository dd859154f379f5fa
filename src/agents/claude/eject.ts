import { placeRuleFile } from "../../features/eject/item-files.ts";
import { NEUTRAL_NAMING, placeProjectSkills, shareNestedHooks } from "../../features/eject/project-files.ts";
import { BUNDLE } from "../../model/agent/agent.ts";
import type { Ejection } from "../../model/agent/ejection.ts";
import { inProject } from "../../pipeline/plan/builder.ts";
import { placeLanguageServers } from "../../pipeline/plan/language-servers.ts";
import { rulesThatApply } from "../../pipeline/plan/rules.ts";
import { placeDocuments } from "./documents.ts";
import { hookEntries } from "./hooks.ts";
import { PROJECT_FIELDS } from "./naming.ts";
import { serverEntries } from "./servers.ts";

const RULES = { path: ".claude/rules/{name}.md", scoped: { key: "paths" } };
const SETTINGS = ".claude/settings.json";
/** A project has no file for language servers, but a plugin in its skills folder does. */
const LANGUAGE_PLUGIN = `${BUNDLE}-lsp`;

export const claudeEjection: Ejection = {
  isDefault: true,
  naming: NEUTRAL_NAMING,
  honours: PROJECT_FIELDS,
  leftToLaunch: ["hook"],
  alsoLoads: { copilot: ["mcp"] },

  plan(builder, share) {
    placeProjectSkills(builder, ".claude/skills", { readsClaudeFormat: true });
    placeDocuments(builder, inProject(".claude"));
    for (const rule of rulesThatApply(builder, "always", "files")) placeRuleFile(builder, rule, RULES);
    shareNestedHooks(share, SETTINGS, hookEntries(builder));
    for (const [name, value] of serverEntries(builder)) {
      share({ file: ".mcp.json", key: ["mcpServers", name], value });
      share({ file: SETTINGS, list: ["enabledMcpjsonServers"], value: name });
    }
    if (builder.items.lsp.length === 0) return;
    const plugin = inProject(`.claude/skills/${LANGUAGE_PLUGIN}`);
    builder.writeJson(`${plugin}/.claude-plugin/plugin.json`, { name: LANGUAGE_PLUGIN });
    placeLanguageServers(builder, `${plugin}/.lsp.json`);
  },
};
