import { json, skillFiles } from "../../../rig/files.ts";
import { openaiChat } from "../formats/openai-chat.ts";
import { findTool } from "../script.ts";

/** pi and omp describe a provider alike. */
export const stubProvider = (url) =>
  json({
    providers: { stub: { baseUrl: `${url}/v1`, api: "openai-completions", apiKey: "stub", models: [{ id: "stub" }] } },
  });

export const pi = {
  id: "pi",
  packages: { "@earendil-works/pi-coding-agent": "1.10.0", node: "24.9.0" },
  executable: "pi",
  pathVariable: "PI_PATH",
  format: openaiChat,

  home: ({ url }) => ({
    ".pi/agent/models.json": stubProvider(url),
    ".pi/agent/settings.json": json({ defaultProvider: "stub", defaultModel: "stub" }),
  }),
  own: ({ skills, server: { name, ...server }, instructions }) => ({
    ...skillFiles(".pi/agent/skills", skills),
    ".pi/agent/mcp.json": json({ mcpServers: { [name]: { ...server, exposure: "direct" } } }),
    ".pi/agent/APPEND_SYSTEM.md": instructions,
  }),
  env: () => ({ PI_OFFLINE: "1" }),
  headless: (prompt) => ["-p", prompt],
  unattended: [],
  command: (name, argument) => `/${name} ${argument}`,
  ejected: { args: ["--approve"] },

  calls: {
    shell: ({ command }) => ({ name: "bash", input: { command } }),
    readFile: ({ path }) => ({ name: "read", input: { path } }),
    writeFile: ({ path, content }) => ({ name: "write", input: { path, content } }),
    loadSkill: ({ name }, request) => ({
      name: "read",
      input: {
        path: new RegExp(`<location>(.*/${name}/SKILL\\.md)</location>`)
          .exec(request.system)[1]
          .replaceAll("&apos;", "'"),
      },
    }),
    delegate: ({ name, task }) => ({ name: "delegate", input: { agent: name, task } }),
    callMcp: ({ server, tool, input }, request) => ({
      name: findTool(request, new RegExp(`^mcp__${server}__${tool}$`)).name,
      input,
    }),
  },
};
