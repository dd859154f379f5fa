// Other agents' tool names as Claude Code's. A name maps only to tools that can do no more than it does.
import type { Flavor } from "./layouts.ts";

type Aliases = Record<string, string[]>;

const TOOLS = ["Bash", "Edit", "Glob", "Grep", "Read", "Skill", "Task", "TodoWrite", "WebFetch", "WebSearch", "Write"];

/** No other agent uses these for something else, so they count in any package. */
const GEMINI: Aliases = {
  Bash: ["run_shell_command"],
  Read: ["read_file", "read_many_files"],
  Edit: ["replace"],
  Write: ["write_file"],
  Grep: ["grep_search", "search_file_content"],
  Glob: ["list_directory"],
  WebFetch: ["web_fetch"],
  WebSearch: ["google_web_search", "web_search"],
  Skill: ["activate_skill"],
  Task: ["invoke_agent"],
  TodoWrite: ["write_todos"],
};

/** From those of Gemini's tools that no other text would mention by chance to Claude Code's. */
export const GEMINI_WORDS: Record<string, string> = {
  run_shell_command: "Bash",
  read_file: "Read",
  write_file: "Write",
  grep_search: "Grep",
  web_fetch: "WebFetch",
  google_web_search: "WebSearch",
  activate_skill: "Skill",
  invoke_agent: "Agent",
  write_todos: "TodoWrite",
  ask_user: "AskUserQuestion",
  enter_plan_mode: "EnterPlanMode",
  exit_plan_mode: "ExitPlanMode",
};

const COPILOT: Aliases = {
  Bash: ["execute", "shell", "powershell", "runCommands", "runInTerminal", "terminalCommand"],
  Read: ["view", "readFile", "codebase"],
  Edit: ["edit", "editFiles"],
  Write: ["edit", "editFiles", "create", "createFile"],
  Grep: ["search", "codebase", "textSearch", "usages"],
  Glob: ["search", "codebase", "fileSearch", "listDirectory"],
  WebFetch: ["web", "fetch"],
  WebSearch: ["web"],
  Task: ["agent", "custom-agent", "runSubagent"],
  TodoWrite: ["todo", "todos"],
};
/** `edit/editFiles` is a tool of a built-in set, while `github/get_issue` is one of a server. */
const COPILOT_SET = /^(?:agent|browser|edit|execute|read|runCommands|runTasks|search|vscode|web)\//;

/** An unknown name stays as it is. */
export function neutralTools(name: string, flavor?: Flavor): string[] {
  const tools = flavor === "copilot" ? fromCopilot(name) : [];
  if (tools.length === 0) tools.push(...lookUp(GEMINI, name));
  return tools.length > 0 ? tools : [TOOLS.find((tool) => tool.toLowerCase() === name.toLowerCase()) ?? name];
}

function fromCopilot(name: string): string[] {
  const [, server, tool] = (!COPILOT_SET.test(name) && /^([\w-]+)\/([\w-]+|\*)$/.exec(name)) || [];
  if (server) return [tool === "*" ? `mcp__${server}` : `mcp__${server}__${tool}`];
  return lookUp(COPILOT, name.replace(COPILOT_SET, ""));
}

function lookUp(aliases: Aliases, name: string): string[] {
  return Object.keys(aliases).filter((tool) => aliases[tool]?.includes(name));
}
