import { json, skillFiles } from "../../../rig/files.ts";
import { anthropicMessages } from "../formats/anthropic-messages.ts";
import { findTool, listedName } from "../script.ts";

export const claude = {
  id: "claude",
  packages: { "@anthropic-ai/claude-code": "2.1.358" },
  executable: "claude",
  pathVariable: "CLAUDE_CODE_PATH",
  format: anthropicMessages,

  home: ({ project }) => ({
    ".claude.json": json({ projects: { [project]: { hasTrustDialogAccepted: true } } }),
  }),
  own: ({ skills, server: { name, ...server }, instructions }) => ({
    ...skillFiles(".claude/skills", skills),
    ".claude.json": json({ mcpServers: { [name]: server } }),
    ".claude/CLAUDE.md": instructions,
    ".claude/settings.json": json({ env: { MINE: "1" } }),
  }),
  volatile: [".claude.json"],
  env: ({ url }) => ({
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: "stub",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    // Root may not skip permissions without it.
    IS_SANDBOX: "1",
    // Tool search would leave MCP and language server tools out of the request.
    ENABLE_TOOL_SEARCH: "false",
  }),
  headless: (prompt) => ["-p", prompt],
  unattended: ["--dangerously-skip-permissions"],
  command: (name, argument, plugin) => `/${plugin}:${name} ${argument}`,
  ejected: { command: (name, argument) => `/${name} ${argument}` },

  calls: {
    shell: ({ command }) => ({ name: "Bash", input: { command } }),
    readFile: ({ path }) => ({ name: "Read", input: { file_path: path } }),
    writeFile: ({ path, content }) => ({ name: "Write", input: { file_path: path, content } }),
    loadSkill: ({ name }, request) => ({ name: "Skill", input: { skill: listedName(request, name) } }),
    delegate: ({ name, task }, request) => ({
      name: "Agent",
      input: { subagent_type: listedName(request, name), description: name, prompt: task, run_in_background: false },
    }),
    askLanguageServer: ({ path }) => ({
      name: "LSP",
      input: { operation: "hover", filePath: path, line: 1, character: 1 },
    }),
    callMcp: ({ server, tool, input }, request) => ({
      name: findTool(request, new RegExp(`^mcp__(.+_)?${server}__${tool}$`)).name,
      input,
    }),
  },
};
