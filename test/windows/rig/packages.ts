import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { json, link, markdown, plugin, skill, writeFiles } from "../../rig/files.ts";
import { npmProgram } from "./fixtures.ts";

/** Blocks a call that holds the word "forbidden", and gives its own arguments as the reason. */
const GUARD = `if (require("fs").readFileSync(0, "utf8").includes("forbidden")) {
  console.error("guard: " + JSON.stringify(process.argv.slice(2)));
  process.exit(2);
}`;

/** A plugin whose `handlers` are asked before each shell call. */
export const guarded = (handlers, files) =>
  plugin("kit", {
    "guard.cjs": GUARD,
    "hooks/hooks.json": json({
      hooks: { PreToolUse: [{ matcher: "Bash", hooks: handlers.map((handler) => ({ type: "command", ...handler })) }] },
    }),
    ...files,
  });

export const GUARD_LINE = 'node "${CLAUDE_PLUGIN_ROOT}/guard.cjs" line';

/** One of each kind, with links and references to its own files. */
export const kit = () =>
  guarded([{ command: GUARD_LINE }], {
    "skills/lint/SKILL.md": skill("lint", "Run node ${CLAUDE_PLUGIN_ROOT}/guard.cjs\nin ${CLAUDE_PROJECT_DIR}."),
    "skills/lint/notes": link("../../notes"),
    "skills/plain/SKILL.md": skill("plain"),
    "notes/style.md": "Be brief.",
    "notes/same.md": link("style.md"),
    "commands/ship.md": markdown({ description: "Ships" }, "Read ${CLAUDE_PLUGIN_ROOT}/notes/style.md\nnow."),
    "agents/helper.md": markdown({ name: "helper", description: "Helps" }, "Help."),
    "rules/always.md": markdown({ alwaysApply: true }, 'Say "a" & %b%.'),
    "rules/scoped.md": markdown({ globs: '"**/*.fern"' }, "Water it."),
    "server.cjs": "",
    ".mcp.json": json({ mcpServers: { toy: { command: "node", args: ["${CLAUDE_PLUGIN_ROOT}/server.cjs"] } } }),
  });

const STAND_IN = `const args = process.argv.slice(2);
if (args[0] === "--version") return console.log("9999.0.0");
const result = new Function("require", "args", process.env.STAND_IN_SCRIPT ?? "")(require, args);
console.log(JSON.stringify({ args, env: process.env, result }));
`;

/** Launches a stand-in for the agent, installed as npm would. `script` is a function body that it runs first. */
export async function launchStandIn(windows, agent, { args = [], script, env, ...options } = {}) {
  const name = agent === "cursor" ? "cursor-agent" : agent;
  if (!existsSync(join(windows.bin, `${name}.cmd`))) writeFiles(windows.bin, npmProgram(name, STAND_IN));
  const { stdout, stderr } = await windows.succeed("--debug", agent, ...args, {
    ...options,
    env: { ...env, STAND_IN_SCRIPT: script },
  });
  return {
    ...JSON.parse(stdout),
    wasWarm: stderr.includes("debug: warm launch"),
    /** The agent's staged folder, by this machine's path. */
    generation: stagedFolder(windows, /on generation (\S+)/.exec(stderr)?.[1]),
    warnings: stderr.replace(/^debug: .*\n/gm, ""),
  };
}

function stagedFolder({ home }, name) {
  const found = name && readdirSync(home, { recursive: true }).find((path) => path.endsWith(`/${name}`));
  return found && join(home, found);
}
