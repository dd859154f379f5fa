import { readdirSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../../../src/base/hash.ts";
import { json, skillFiles, writeFiles } from "../../../rig/files.ts";
import { geminiContent } from "../formats/gemini.ts";
import { findTool } from "../script.ts";

const SETTINGS = { security: { auth: { selectedType: "gemini-api-key" } }, privacy: { usageStatisticsEnabled: false } };

export const gemini = {
  id: "gemini",
  packages: { "@google/gemini-cli": "0.72.0" },
  executable: "gemini",
  pathVariable: "GEMINI_PATH",
  format: geminiContent,

  home: () => ({ ".gemini/settings.json": json(SETTINGS) }),
  own: ({ skills, server: { name, ...server }, instructions }) => ({
    ...skillFiles(".gemini/skills", skills),
    ".gemini/settings.json": json({ ...SETTINGS, mcpServers: { [name]: server } }),
    ".gemini/GEMINI.md": instructions,
  }),
  env: ({ url }) => ({
    GEMINI_API_KEY: "stub",
    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_CLI_TRUST_WORKSPACE: "true",
    // Without it, requests to choose a model come first.
    GEMINI_MODEL: "gemini-2.5-flash",
  }),
  headless: (prompt) => ["-p", prompt],
  unattended: ["--approval-mode=yolo"],
  command: (name, argument) => `/${name} ${argument}`,
  subagentEnding: { name: "complete_task", input: { result: "Finished." } },
  ejected: { approve: acknowledgeSubagents },

  calls: {
    shell: ({ command }) => ({ name: "run_shell_command", input: { command } }),
    readFile: ({ path }) => ({ name: "read_file", input: { file_path: path } }),
    writeFile: ({ path, content }) => ({ name: "write_file", input: { file_path: path, content } }),
    loadSkill: ({ name }) => ({ name: "activate_skill", input: { name } }),
    delegate: ({ name, task }) => ({ name: "invoke_agent", input: { agent_name: name, prompt: task } }),
    callMcp: ({ server, tool, input }, request) => ({
      name: findTool(request, new RegExp(`^mcp_${server}_${tool}$`)).name,
      input,
    }),
  },
};

/** What the interactive screen saves when the user accepts a project's subagents. */
function acknowledgeSubagents({ project }) {
  const hashes = readdirSync(join(project.dir, ".gemini/agents")).map((file) => [
    file.replace(/\.md$/, ""),
    sha256(project.read(`.gemini/agents/${file}`)),
  ]);
  writeFiles(project.user.home, {
    ".gemini/acknowledgments/agents.json": json({ [project.dir]: Object.fromEntries(hashes) }),
  });
}
