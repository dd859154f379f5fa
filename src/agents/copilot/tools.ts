import { mapValues } from "../../base/values.ts";
import type { Naming } from "../../model/agent/naming.ts";

/** Copilot's names for each neutral tool. Which of them a session has depends on its model and system. */
export const TOOLS: Record<string, string[]> = {
  Bash: ["bash", "powershell"],
  Read: ["view"],
  Write: ["create", "apply_patch"],
  Edit: ["edit", "apply_patch"],
  Glob: ["glob"],
  Grep: ["grep", "rg"],
  Agent: ["task"],
  Skill: ["skill"],
  LSP: ["lsp"],
  WebFetch: ["web_fetch"],
  WebSearch: ["web_search"],
  TodoWrite: ["update_todo"],
  AskUserQuestion: ["ask_user"],
};

/** What comes with a tool, to follow what it has started. */
export const COMPANIONS: Record<string, string[]> = {
  Bash: ["read_bash", "stop_bash", "list_bash", "read_powershell", "stop_powershell", "list_powershell"],
  Agent: ["read_agent", "list_agents", "write_agent"],
};

export const toolPrefix = (server: string) => `${server}-`;

/** What holds for a plugin's items and a project's alike. */
export const WORDS: Naming = {
  asSkills: ["command"],
  toolPrefix,
  tools: { ...mapValues(TOOLS, ([name = ""]) => name), Task: "task", subagent_type: "agent_type" },
  builtIns: { Explore: "explore" },
};
