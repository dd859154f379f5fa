import { execFileSync } from "node:child_process";
import { appendFileSync, cpSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { AGENTS } from "../../src/agents/registry.ts";
import { parseJson } from "../../src/base/json.ts";
import { executable, json, listFiles, markdown, plugin, skill } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { publishServer, serverManifest } from "../rig/locked-server.ts";
import { installStandIns, launchStandIn } from "../rig/stand-in.ts";
import { start } from "../rig/user.ts";

const EVERY_AGENT = AGENTS.map(({ id }) => id);
const KIT = plugin("kit", {
  "skills/lint/SKILL.md": skill("lint", "See ../../data.json"),
  "commands/ship.md": markdown({ description: "Ships" }, "Ship $ARGUMENTS."),
  "agents/reader.md": markdown({ description: "Reads", tools: "Read" }, "Read."),
  "rules/tabs.md": markdown({ alwaysApply: true }, "Use tabs."),
  "data.json": "from the package",
  "hooks/a.sh": executable('#!/bin/sh\ncat "$(dirname "$0")/../data.json" >&2; exit 2'),
  "hooks/hooks.json": json({
    hooks: {
      PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: "${CLAUDE_PLUGIN_ROOT}/hooks/a.sh" }] }],
    },
  }),
  ".mcp.json": json({
    db: { command: "cat", args: ["${CLAUDE_PLUGIN_ROOT}/data.json"], env: { TOKEN: "${DB_TOKEN}" } },
  }),
});
const USERS_FILES = {
  ".claude/skills/mine/SKILL.md": skill("mine"),
  ".claude/settings.json": '{\n\t// Mine\n\t"hooks": { "PreToolUse": [{ "hooks": [] }] }\n}',
  ".mcp.json": '{"mcpServers":{"mine":{"command":"mine"}}}\n',
  ".codex/config.toml": '# Mine\r\n[mcp_servers.mine]\r\ncommand = "mine"\r\n',
  "AGENTS.md": "# Mine",
};
const snapshot = ({ dir }) => [
  readdirSync(dir, { recursive: true }).sort(),
  listFiles(dir).map((file) => readFileSync(join(dir, file), "latin1")),
];

test.beforeEach(async ({ forge, project }) => {
  forge.repo("acme/kit").commit(KIT);
  project.write(USERS_FILES);
  await project.succeed("add", "acme/kit", "--no-sync");
});

test("the result holds no machine path or secret, and --remove restores the project byte for byte", async ({
  project,
  scratch,
}) => {
  const before = snapshot(project);
  await project.succeed("eject", ...EVERY_AGENT, { env: { DB_TOKEN: "hunter2" } });

  const [, contents] = snapshot(project);
  for (const text of [scratch, process.execPath, "hunter2"])
    expect(contents.filter((content) => content.includes(text))).toEqual([]);
  expect(Object.keys(parseJson(project.read(".mcp.json"), "").mcpServers)).toEqual(["mine", "db"]);
  expect(project.read(".agents/skills/lint/SKILL.md")).toBe(project.read(".claude/skills/lint/SKILL.md"));
  expect(project.read(/See (.*)/.exec(project.read(".claude/skills/lint/SKILL.md"))[1])).toBe("from the package");
  expect((await project.succeed("eject")).stderr).toContain("nothing changed");

  await project.succeed("eject", "--remove");
  expect(snapshot(project)).toEqual(before);
});

test("ejected hooks and servers run from any folder with Node alone", async ({ project, user }) => {
  await project.succeed("eject", "claude");
  const options = { cwd: join(project.dir, ".claude/skills"), env: { PATH: user.bin }, encoding: "utf8" };
  const { command, args } = parseJson(project.read(".mcp.json"), "").mcpServers.db;
  const hook = parseJson(project.read(".claude/settings.json"), "").hooks.PreToolUse[1].hooks[0].command;
  const input = json({ hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: "ls" } });

  expect(execFileSync(command, args, options)).toBe("from the package");
  expect(JSON.parse(execFileSync("sh", ["-c", hook], { ...options, input })).hookSpecificOutput).toMatchObject({
    permissionDecision: "deny",
    permissionDecisionReason: "from the package",
  });
});

test.for([
  [{ ".mcp.json": '{"mcpServers": {' }, ".mcp.json is not valid JSON"],
  [{ ".claude/skills/lint/SKILL.md": "Mine" }, ".claude/skills/lint/SKILL.md was not written by agentpack"],
  [
    { ".mcp.json": json({ mcpServers: { db: { command: "mine" } } }) },
    "`mcpServers.db` in .mcp.json was not written by agentpack",
  ],
  [
    {
      ".agents/mcp.json": json({
        web: { url: "https://mcp.example", headers: { Authorization: "Bearer abcdef0123456789" } },
      }),
    },
    "looks like a secret",
  ],
])("nothing is written where the user's files are in the way (%#)", async ([files, message], { project }) => {
  project.write(files);
  const before = snapshot(project);

  expect(await project.run("eject")).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(message) });
  expect(snapshot(project)).toEqual(before);
});

test("--check finds an update and an edit; a new eject replaces the last, but not an edited file", async ({
  forge,
  project,
}) => {
  await project.succeed("eject", "claude", "codex");
  await project.succeed("eject", "--check");
  forge.repo("acme/kit").commit({ "commands/ship.md": null });
  await project.succeed("update", "--no-sync");
  expect(await project.run("eject", "--check")).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(".claude/commands/ship.md"),
  });

  await project.succeed("eject", "claude");
  expect([project.has(".claude/commands"), project.has(".agents"), project.read("AGENTS.md")]).toEqual([
    false,
    false,
    "# Mine",
  ]);

  appendFileSync(join(project.dir, ".claude/rules/tabs.md"), "Mine.");
  for (const args of [["--check"], [], ["--remove"]]) {
    expect(await project.run("eject", ...args)).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining(".claude/rules/tabs.md"),
    });
  }
});

test("a launch leaves out what the agent loads from the ejected files, which are no overlay either", async ({
  project,
  user,
}) => {
  installStandIns(user, "claude");
  await project.succeed("eject", "claude", "codex");
  const seen = await launchStandIn(project, ["claude"], { env: { DB_TOKEN: "x" } });

  expect(listFiles(seen.flag("--plugin-dir"))).toEqual([".claude-plugin/plugin.json", "hooks/hooks.json"]);
  expect([seen.flag("--append-system-prompt-file"), seen.stderr]).toEqual([undefined, ""]);
  expect((await project.json("status")).items.filter((row) => row.package === ".agents")).toEqual([]);
});

test("it needs approval like a launch", async ({ project }) => {
  expect(await project.run("eject", { env: { AGENTPACK_TRUST: "" } })).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("agentpack trust"),
  });
  expect(project.has(".agentpack")).toBe(false);
});

test("Cursor and Antigravity get their own files", async ({ project }) => {
  await project.succeed("eject", "cursor", "agy");
  const [server] = parseJson(project.read(".cursor/mcp.json"), "").mcpServers.db.args;

  expect(listFiles(join(project.dir, ".cursor"))).toEqual([
    "agents/reader.md",
    "commands/ship.md",
    "hooks.json",
    "mcp.json",
    "rules/tabs.mdc",
    "skills/lint/SKILL.md",
  ]);
  expect(listFiles(join(project.dir, ".agents/plugins/agentpack-bundle"))).toEqual([
    "agents/reader.md",
    "hooks.json",
    "mcp_config.json",
    "plugin.json",
    "rules/tabs.md",
    "skills/lint/SKILL.md",
    "skills/ship/SKILL.md",
  ]);
  expect(server).toBe("${workspaceFolder}/.agentpack/eject/cursor/run/mcp-run.cjs");
});

test("of the registrations that an agent runs, one answers", async ({ project, user }) => {
  await project.succeed("eject", "claude", "cursor", "agy");
  const bundle = ".agents/plugins/agentpack-bundle";
  const read = (file) => parseJson(project.read(file), "");
  const claudes = read(".claude/settings.json").hooks.PreToolUse[1].hooks[0];
  const [cursors] = read(".cursor/hooks.json").hooks.preToolUse;
  const [agys] = read(`${bundle}/hooks.json`)["agentpack-bundle"].PreToolUse[0].hooks;
  const objects = ({ command }, payload, folder = ".") =>
    execFileSync("sh", ["-c", command], {
      cwd: join(project.dir, folder),
      env: { PATH: user.bin },
      input: json({ hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: "ls" }, ...payload }),
    }).includes("from the package");

  const fromCursor = { conversation_id: "a", workspace_roots: [project.dir] };
  const fromGrok = { hookEventName: "pre_tool_use" };
  expect([objects(claudes, fromCursor), objects(cursors, fromCursor)]).toEqual([false, true]);
  expect([objects(claudes, fromGrok), objects(cursors, fromGrok)]).toEqual([true, false]);
  expect(objects(agys, { toolCall: { name: "run_command", args: { CommandLine: "ls" } } }, bundle)).toBe(true);
});

test("Antigravity's launch copy holds only what the ejected bundle lacks", async ({ forge, project, user }) => {
  const copy = ".agents/plugins/agentpack";
  installStandIns(user, "agy");
  await launchStandIn(project, ["agy"]);
  expect(project.has(`${copy}/hooks.json`)).toBe(true);
  await project.succeed("eject", "agy");
  expect(project.has(copy)).toBe(false);

  await launchStandIn(project, ["agy"]);
  expect(listFiles(join(project.dir, copy))).toEqual([
    ".agentpack.json",
    ".gitignore",
    "plugin.json",
    "rules/no_attribution.md",
  ]);

  const hooks = { PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: "exit 2" }] }] };
  forge.repo("acme/guard").commit(plugin("guard", { "hooks/hooks.json": json({ hooks }) }));
  await project.succeed("add", "acme/guard", "--no-sync");
  await launchStandIn(project, ["agy"]);
  expect(project.has(`${copy}/hooks.json`)).toBe(true);
});

test("a locked server starts from a copy without agentpack, and leaves nothing for Git", async ({
  registry,
  project,
  newUser,
}) => {
  publishServer(registry, '#!/usr/bin/env node\nconsole.log(require("dep"));');
  project.write(serverManifest());
  await project.succeed("lock");
  await project.succeed("eject", "claude");
  registry.publish({ name: "dep", version: "1.1.0", files: { "index.js": 'module.exports = "newer"' } });
  const teammate = registry.serve(newUser("teammate"));
  const copy = teammate.project();
  cpSync(project.dir, copy.dir, { recursive: true });
  rmSync(project.user.dir, { recursive: true });
  const git = (...args) => execFileSync("git", args, { cwd: copy.dir, encoding: "utf8" });
  git("init", "--quiet");
  git("add", "--all");
  const before = git("status", "--porcelain");

  const { command, args } = parseJson(copy.read(".mcp.json"), "").mcpServers.toy;
  const { done } = start(command, args, { cwd: copy.dir, env: teammate.env });

  expect(await done).toMatchObject({ exitCode: 0, stdout: "locked\n" });
  expect(git("status", "--porcelain")).toBe(before);
});
