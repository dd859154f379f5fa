import { BUNDLE, pluginDir, type Setup } from "../../model/agent/agent.ts";
import type { Draft, Launch } from "../../model/agent/plan.ts";
import { ruleAsSkill } from "../../pipeline/plan/as-skills.ts";
import { placeLanguageServers } from "../../pipeline/plan/language-servers.ts";
import { filledPlugins, type PluginDraft, pluginsOf } from "../../pipeline/plan/plugins.ts";
import { joinAlwaysOnRules, rulesThatApply } from "../../pipeline/plan/rules.ts";
import { AT_WORD_START } from "../../pipeline/plan/shell-guard.ts";
import { placeSkills, type SkillFormat } from "../../pipeline/plan/skills.ts";
import { listedCommands, placeDocuments } from "./documents.ts";
import { placeHooks } from "./hooks.ts";
import { placeParts } from "./parts.ts";
import { serverEntries } from "./servers.ts";

const MANIFEST = ".claude-plugin/plugin.json";

export function planClaude(draft: Draft, { replaces = [] }: Setup): Launch {
  for (const plugin of pluginsOf(draft)) placePlugin(plugin);
  const rules = joinAlwaysOnRules(draft);
  placeHooks(draft, rules);
  const bundleManifest = `${pluginDir(BUNDLE)}/${MANIFEST}`;
  if (!draft.has(bundleManifest) && (draft.has(pluginDir(BUNDLE)) || filledPlugins(draft).length === 0))
    draft.writeJson(bundleManifest, { name: BUNDLE });

  const settings = draft.writeJson("settings.json", {
    // Without this, reading a skill's further files needs approval.
    permissions: { allow: [`Read(${absolutePattern(draft.stagingDir)}/**)`] },
    ...(!draft.keepAttribution && { attribution: { commit: "", pr: "" } }),
    ...(replaces.length > 0 && { enabledPlugins: Object.fromEntries(replaces.map((id) => [id, false])) }),
  });
  // Joined by `=`, since a flag that takes a list would swallow the user's prompt.
  return {
    args: [
      ...filledPlugins(draft).map((plugin) => `--plugin-dir=${draft.path(pluginDir(plugin))}`),
      `--settings=${settings}`,
      ...(rules ? [`--append-system-prompt-file=${draft.write("rules.md", `${rules}\n`)}`] : []),
    ],
  };
}

function placePlugin(draft: PluginDraft): void {
  const dir = pluginDir(draft.plugin);
  const skills: SkillFormat = {
    shellRules: [AT_WORD_START],
    dir: `${dir}/skills`,
    explicitOnly: "frontmatter",
    readsClaudeFormat: true,
    shownDescription: 1536,
  };
  placeSkills(draft, skills);
  placeDocuments(draft, dir);
  for (const rule of rulesThatApply(draft, "model", "manual")) ruleAsSkill(draft, rule, skills);
  const servers = serverEntries(draft);
  if (servers.length > 0) draft.writeJson(`${dir}/.mcp.json`, { mcpServers: Object.fromEntries(servers) });
  placeLanguageServers(draft, `${dir}/.lsp.json`);
  // Nothing else of the author's manifest comes along: an unmet `dependencies` or `defaultEnabled` would unload it.
  draft.writeJson(`${dir}/${MANIFEST}`, {
    name: draft.plugin,
    commands: listedCommands(draft),
    ...placeParts(draft, dir),
  });
}

/** Permission rules are gitignore patterns in which `//` starts an absolute path, and a drive is written `/c`. */
function absolutePattern(dir: string): string {
  const posix = dir.replace(
    /^([A-Za-z]):(.*)/s,
    (_all, drive: string, rest: string) => `/${drive.toLowerCase()}${rest.replaceAll("\\", "/")}`,
  );
  return `/${posix.replace(/[*?[\]\\]/g, "\\$&")}`;
}
