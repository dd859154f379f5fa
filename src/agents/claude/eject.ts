import { writeDocument } from "../../base/frontmatter.ts";
import { NEUTRAL_NAMING, placeProjectSkills, shareNestedHooks } from "../../features/eject/project-files.ts";
import { BUNDLE } from "../../model/agent/agent.ts";
import type { Ejection } from "../../model/agent/ejection.ts";
import type { Draft } from "../../model/agent/plan.ts";
import { inProject } from "../../pipeline/plan/draft.ts";
import { placeLanguageServers } from "../../pipeline/plan/language-servers.ts";
import { localize } from "../../pipeline/plan/references.ts";
import { anchorGlob, rulesThatApply } from "../../pipeline/plan/rules.ts";
import { placeDocuments } from "./documents.ts";
import { hookEntries } from "./hooks.ts";
import { PROJECT_FIELDS } from "./naming.ts";
import { serverEntries } from "./servers.ts";

const SETTINGS = ".claude/settings.json";
/** A project has no file for language servers, but a plugin in its skills folder does. */
const LANGUAGE_PLUGIN = `${BUNDLE}-lsp`;

export const claudeEjection: Ejection = {
  isDefault: true,
  naming: NEUTRAL_NAMING,
  honours: PROJECT_FIELDS,
  loadsFrom: { claude: ["skill", "command", "subagent", "rule", "mcp", "lsp"], copilot: ["mcp"] },

  plan(draft, share) {
    placeProjectSkills(draft, ".claude/skills", { isClaudes: true });
    placeDocuments(draft, inProject(".claude"));
    placeRules(draft);
    shareNestedHooks(share, SETTINGS, hookEntries(draft));
    for (const [name, value] of serverEntries(draft)) {
      share({ file: ".mcp.json", key: ["mcpServers", name], value });
      share({ file: SETTINGS, list: ["enabledMcpjsonServers"], value: name });
    }
    if (draft.items.lsp.length === 0) return;
    const plugin = inProject(`.claude/skills/${LANGUAGE_PLUGIN}`);
    draft.writeJson(`${plugin}/.claude-plugin/plugin.json`, { name: LANGUAGE_PLUGIN });
    placeLanguageServers(draft, `${plugin}/.lsp.json`);
  },
};

function placeRules(draft: Draft): void {
  for (const rule of rulesThatApply(draft, "always", "files")) {
    const paths = rule.activation === "files" ? rule.globs.map(anchorGlob) : undefined;
    draft.write(
      inProject(`.claude/rules/${rule.alias}.md`),
      writeDocument({ paths }, localize(rule.body, rule, draft)),
    );
    draft.deliver(rule, "native", rule.alias);
  }
}
