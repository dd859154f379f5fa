import { json, skillFiles } from "../../../rig/files.ts";
import { openaiChat } from "../formats/openai-chat.ts";
import { stubProvider } from "./pi.ts";

export const omp = {
  id: "omp",
  packages: { "@oh-my-pi/pi-coding-agent": "18.2.3", bun: "1.5.0" },
  executable: "omp",
  pathVariable: "OMP_PATH",
  format: openaiChat,

  home: ({ url }) => ({
    ".omp/agent/models.yml": stubProvider(url),
    ".omp/agent/config.yml": json({
      modelRoles: { default: "stub/stub" },
      startup: { checkUpdate: false },
      // Else a daemon and the language server outlive the run.
      lsp: { shared: false },
    }),
  }),
  own: ({ skills, server: { name, ...server }, instructions }) => ({
    ...skillFiles(".omp/agent/skills", skills),
    ".omp/agent/mcp.json": json({ mcpServers: { [name]: server } }),
    ".omp/agent/AGENTS.md": instructions,
  }),
  env: () => ({}),
  headless: (prompt) => ["-p", prompt],
  unattended: ["--auto-approve"],
  command: (name, argument) => `/${name} ${argument}`,
  subagentEnding: { name: "yield", input: { data: "Finished." } },

  calls: {
    shell: ({ command }) => ({ name: "bash", input: { command } }),
    readFile: ({ path }) => ({ name: "read", input: { path } }),
    writeFile: ({ path, content }) => ({ name: "write", input: { path, content } }),
    loadSkill: ({ name }) => ({ name: "read", input: { path: `skill://${name}` } }),
    delegate: ({ name, task }) => [
      { name: "task", input: { context: "A garden", tasks: [{ agent: name, task }] } },
      { name: "hub", input: { op: "wait" } },
    ],
    askLanguageServer: ({ path }) => ({ name: "lsp", input: { action: "hover", file: path, line: 1 } }),
    callMcp: ({ server, tool, input }, request) => ({
      name: "write",
      input: {
        path: `xd://${new RegExp(`mcp__(\\w+_)?${server}_${tool}`).exec(request.text)?.[0] ?? `mcp__${server}_${tool}`}`,
        content: JSON.stringify(input),
      },
    }),
  },
};
