import { join } from "node:path";
import { json, skillFiles } from "../../../rig/files.ts";
import { openaiChat } from "../formats/openai-chat.ts";
import { findTool, listedName } from "../script.ts";

export const copilot = {
  id: "copilot",
  packages: { "@github/copilot": "1.0.102" },
  executable: "copilot",
  pathVariable: "COPILOT_PATH",
  format: openaiChat,

  home: () => ({}),
  own: ({ skills, server: { name, ...server }, instructions }) => ({
    ...skillFiles(".copilot/skills", skills),
    ".copilot/mcp-config.json": json({ mcpServers: { [name]: server } }),
    ".copilot/copilot-instructions.md": instructions,
    ".copilot/settings.json": json({ beep: false }),
  }),
  env: ({ url, installation }) => ({
    COPILOT_OFFLINE: "true",
    COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
    COPILOT_PROVIDER_API_KEY: "stub",
    COPILOT_MODEL: "stub",
    COPILOT_AUTO_UPDATE: "false",
    // Or it unpacks 235 MB into each new home.
    COPILOT_PKG_CACHE_HOME: join(installation, "unpacked"),
  }),
  headless: (prompt) => ["-p", prompt],
  unattended: ["--allow-all"],
  command: (name, argument, plugin) => `/${plugin}:${name} ${argument}`,
  ejected: { args: ["--trust-folder"], command: (name, argument) => `/${name} ${argument}` },

  calls: {
    shell: ({ command }) => ({ name: "bash", input: { command, description: "A command" } }),
    readFile: ({ path }) => ({ name: "view", input: { path } }),
    writeFile: ({ path, content }) => ({ name: "create", input: { path, file_text: content } }),
    loadSkill: ({ name }) => ({ name: "skill", input: { skill: name } }),
    delegate: ({ name, task }, request) => ({
      name: "task",
      input: { agent_type: listedName(request, name), name, description: name, prompt: task, mode: "sync" },
    }),
    askLanguageServer: ({ path }) => ({
      name: "lsp",
      input: { operation: "hover", file: path, line: 1, character: 1 },
    }),
    callMcp: ({ server, tool, input }, request) => ({
      name: findTool(request, new RegExp(`^${server}-${tool}$`)).name,
      input,
    }),
  },
};
