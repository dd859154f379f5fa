import type { Naming } from "../../model/agent/naming.ts";

export const toolPrefix = (server: string) => `mcp__${server.replaceAll("-", "_")}__`;

/** What holds for a plugin's items and a project's alike. */
export const WORDS: Naming = {
  asSkills: ["command"],
  call: (_kind, name) => `$${name}`,
  toolPrefix,
  tools: {
    Bash: "exec_command",
    Write: "apply_patch",
    Edit: "apply_patch",
    Task: "spawn_agent",
    Agent: "spawn_agent",
    WebSearch: "web_search",
    AskUserQuestion: "request_user_input",
    subagent_type: "agent_type",
  },
  builtIns: { "general-purpose": "default", Explore: "explorer" },
};
