import type { Naming } from "../../model/agent/naming.ts";
import { GEMINI_WORDS } from "../../pipeline/read/tool-names.ts";

export const NAMING: Naming = {
  qualified: ["skill", "command", "subagent"],
  nests: ["command", "subagent"],
  asSkills: ["command"],
  commandHidesSkill: true,
  scopesServers: true,
  toolPrefix: (server, plugin) =>
    plugin ? `mcp__plugin_${plugin.replaceAll(".", "_")}_${server}__` : `mcp__${server}__`,
  tools: Object.fromEntries(Object.values(GEMINI_WORDS).map((tool) => [tool, tool])),
};

/** In a plugin's subagent it ignores `hooks`, `mcpServers` and `permissionMode`. */
export const PLUGIN_FIELDS = `skill.hooks command.hooks context disallowed-tools paths arguments skills isolation memory
  maxTurns model effort allowed-tools user-invocable background initialPrompt shell`.split(/\s+/);
export const PROJECT_FIELDS = [...PLUGIN_FIELDS, "hooks", "mcpServers", "permissionMode"];
