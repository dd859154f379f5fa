import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { skillFiles, writeFiles } from "../../../rig/files.ts";
import { openaiChat } from "../formats/openai-chat.ts";
import { listedName } from "../script.ts";

export const grok = {
  id: "grok",
  packages: { "@xai-official/grok": "1.0.41" },
  // Its install script puts a copy of the program in the home.
  installEnv: (dir) => ({ GROK_HOME: join(dir, "home") }),
  executable: "grok",
  pathVariable: "GROK_PATH",
  format: openaiChat,

  home: ({ url }) => ({
    ".grok/config.toml": `[cli]
auto_update = false

[features]
telemetry = false
remote_fetch = false

[models]
default = "stub"

[model.stub]
model = "stub"
base_url = "${url}/v1"
api_key = "stub"
api_backend = "chat_completions"
`,
  }),
  own: ({ skills, server, instructions, ...setting }) => ({
    ...skillFiles(".grok/skills", skills),
    ".grok/rules/mine.md": instructions,
    ".grok/config.toml": `${grok.home(setting)[".grok/config.toml"]}
[mcp_servers.${server.name}]
command = "${server.command}"
args = ${JSON.stringify(server.args)}
`,
  }),
  env: () => ({}),
  headless: (prompt) => ["-p", prompt],
  unattended: ["--always-approve"],
  command: (name, argument) => `/${name} ${argument}`,
  isSideRequest: ({ tools }) => tools.every(({ name }) => name === "session_title"),
  ejected: {
    approve({ agent, project }) {
      writeFiles(project.user.home, {
        ".grok/trusted_folders.toml": `[folders.${JSON.stringify(project.dir)}]\ntrusted = true\n`,
      });
      // Grok looks for a project's hooks at its Git root only.
      execFileSync("git", ["init", "--quiet"], { cwd: project.dir });
      agent.env.GROK_LSP_TOOLS = "1";
    },
    // Grok sends the rules that are ejected for Claude Code unasked.
    lacks: ["scoped"],
  },

  calls: {
    shell: ({ command }) => ({ name: "run_terminal_command", input: { command, description: "Runs it" } }),
    readFile: ({ path }) => ({ name: "read_file", input: { target_file: path } }),
    writeFile: ({ path, content }) => ({ name: "write", input: { file_path: path, content } }),
    loadSkill: ({ name }, request) => ({ action: "readFile", path: skillPath(request, name) }),
    delegate: ({ name, task }, request) => ({
      name: "spawn_subagent",
      input: { subagent_type: listedName(request, name), description: name, prompt: task, background: false },
    }),
    askLanguageServer: ({ path }) => ({
      name: "lsp",
      input: { operation: "hover", file_path: path, line: 0, character: 0 },
    }),
    callMcp: ({ server, tool, input }) => [
      { name: "search_tool", input: { query: `${server} ${tool}` } },
      { name: "use_tool", input: { tool_name: `${server}__${tool}`, tool_input: input } },
    ],
  },
};

/** Grok has no skill tool: the model reads the file that the list names. */
function skillPath(request, name) {
  const path = new RegExp(`path: (/.*/${name}/SKILL\\.md)`).exec(request.text)?.[1];
  if (!path) throw new Error(`The skill ${name} is not listed`);
  return path;
}
