import { skillFiles } from "../../../rig/files.ts";
import { openaiResponses } from "../formats/openai-responses.ts";
import { findTool, listedName, readFile, shell } from "../script.ts";
import { reviewHooks } from "./codex-review.ts";

export const codex = {
  id: "codex",
  packages: { "@openai/codex": "0.177.3" },
  executable: "codex",
  pathVariable: "CODEX_PATH",
  format: openaiResponses,

  home: ({ url, project }) => ({
    ".codex/config.toml": `model = "stub"
model_provider = "stub"
check_for_update_on_startup = false
analytics.enabled = false

[model_providers.stub]
name = "stub"
base_url = "${url}/v1"
env_key = "STUB_API_KEY"
wire_api = "responses"

[projects.${JSON.stringify(project)}]
trust_level = "trusted"
`,
  }),
  own: ({ skills, server, instructions, ...setting }) => ({
    ...skillFiles(".codex/skills", skills),
    ".codex/config.toml": `developer_instructions = "${instructions}"
${codex.home(setting)[".codex/config.toml"]}
[mcp_servers.${server.name}]
command = "${server.command}"
args = ${JSON.stringify(server.args)}
`,
  }),
  env: () => ({ STUB_API_KEY: "stub" }),
  headless: (prompt) => ["exec", "--skip-git-repo-check", prompt],
  unattended: ["--dangerously-bypass-approvals-and-sandbox"],
  command: (name, argument, plugin) => `$${plugin}:${name} ${argument}`,
  ejected: { args: ["--dangerously-bypass-hook-trust"], command: (name, argument) => `$${name} ${argument}` },
  approve: reviewHooks,

  calls: {
    // A login shell would replace the user's PATH with the machine's.
    shell: ({ command }) => ({ name: "exec_command", input: { cmd: command, login: false } }),
    readFile: ({ path }) => shell(`cat ${quote(path)}`),
    writeFile: ({ path, content }) => shell(`apply_patch <<'PATCH'\n${addFilePatch(path, content)}\nPATCH`),
    loadSkill: ({ name }, request) => readFile(skillPath(request, name)),
    delegate: ({ name, task }, request) => [
      call(request, /spawn_agent$/, { agent_type: listedName(request, name), message: task }),
      (next) => call(next, /wait_agent$/, { targets: [JSON.parse(next.toolResults.at(-1)).agent_id] }),
    ],
    callMcp: ({ server, tool, input }, request) =>
      call(request, new RegExp(`^mcp__${server.replaceAll("-", "_")}\\.${tool}$`), input),
  },
};

function call(request, pattern, input) {
  const { name, namespace } = findTool(request, pattern);
  return { name, namespace, input };
}

const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;

function addFilePatch(path, content) {
  const lines = content.replace(/\n$/, "").split("\n");
  return ["*** Begin Patch", `*** Add File: ${path}`, ...lines.map((line) => `+${line}`), "*** End Patch"].join("\n");
}

/** Codex has no skill tool: the model reads the file that the list names, below one of the list's numbered roots. */
function skillPath(request, name) {
  const path = new RegExp(`^- ${listedName(request, name)}:.*\\(file: (.+)\\)$`, "m").exec(request.text)?.[1];
  if (!path) throw new Error(`The skill ${name} is not listed`);
  return path.replace(/^r\d+/, (root) => new RegExp(`\`${root}\` = \`(.+)\``).exec(request.text)[1]);
}
