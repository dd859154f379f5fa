import { join } from "node:path";
import { expect } from "vitest";
import { executable, json, listFiles, markdown, plugin, skill } from "../../rig/files.ts";
import { test } from "../../rig/fixtures.ts";
import { stageFor } from "../../rig/plan.ts";
import { answers, hookPackage, prints, runStagedHook, TELLS } from "../../rig/staged-hooks.ts";
import { installStandIns, launchStandIn } from "../../rig/stand-in.ts";
import { start } from "../../rig/user.ts";

const SHELL = { tool_name: "Shell", tool_input: { command: "ls" } };
const denies = (reason) => ({ permission: "deny", user_message: reason, agent_message: reason });

function stageHooks(scratch, kit) {
  const staged = stageFor("cursor", scratch, { kit });
  const { hooks } = staged.json("plugin/hooks/hooks.json");
  const common = { conversation_id: "c1", cwd: "", workspace_roots: [staged.project] };
  const fire = (event, payload) => runStagedHook(hooks[event][0].command, { ...common, ...payload }, scratch);
  return { ...staged, hooks, fire };
}

test("only a headless run gets --trust, under each of its names", async ({ user, project }) => {
  installStandIns(user, "cursor-agent");
  await project.succeed("init");
  const argsOf = async (...words) => (await launchStandIn(project, words)).args;

  expect(await argsOf("cursor", "--mode", "ask")).toEqual(["--plugin-dir", expect.any(String), "--mode", "ask"]);
  expect((await argsOf("cursor", "--yolo", "-p", "hi")).slice(2)).toEqual(["--trust", "--force", "-p", "hi"]);
  expect((await argsOf("agent", "-p", "--trust")).slice(2)).toEqual(["-p", "--trust"]);
  expect(await argsOf("cursor-agent", "login")).toEqual(["login"]);
});

test("each kind gets its file, and the user's item of a name wins", ({ scratch }) => {
  const kit = plugin("kit", {
    "skills/lint/SKILL.md": skill("lint"),
    "skills/mine/SKILL.md": skill("mine"),
    "commands/ship.md": "Ship $ARGUMENTS",
    "agents/scout.md": markdown({ name: "scout", description: "Looks", tools: "Read, Grep", model: "sonnet" }, "Look."),
    "rules/tabs.mdc": markdown({ alwaysApply: true, description: "Tabs" }, "Use tabs."),
    "rules/web.mdc": markdown({ globs: '["*.{ts,tsx}", "web/"]' }, "No any."),
    "rules/sql.mdc": markdown({ description: "For SQL" }, "Index."),
  });
  const staged = stageFor("cursor", scratch, { kit }, { home: { ".claude/skills/mine/SKILL.md": skill("mine") } });

  expect(listFiles(staged.path("plugin"))).toEqual([
    ".cursor-plugin/plugin.json",
    "agents/scout.md",
    ...["no_attribution", "sql", "tabs", "web"].map((name) => `rules/${name}.mdc`),
    "skills/lint",
    "skills/ship/SKILL.md",
  ]);
  expect(staged.read("plugin/agents/scout.md")).toBe(
    markdown({ name: "scout", description: "Looks", readonly: true }, "Look."),
  );
  expect(staged.row("subagent", "scout").outcome).toBe("degraded");
  expect(["tabs", "web", "sql"].map((name) => staged.read(`plugin/rules/${name}.mdc`))).toEqual([
    markdown({ alwaysApply: true }, "Use tabs."),
    markdown({ globs: "**/*.ts,**/*.tsx,**/web/**", alwaysApply: false }, "No any."),
    markdown({ description: "For SQL", alwaysApply: false }, "Index."),
  ]);
});

test.for([
  ["fills in the reference and withholds the rest", { AGENTPACK_PASSED_TOKEN: "hunter2" }],
  ["leaves the reference and passes on the rest", { TOKEN: "hunter2" }],
])("a server gets its variable if Cursor %s", async ([, given], { scratch }) => {
  const db = { command: "sh", args: ["-c", "echo $KEY"], env: { KEY: "${TOKEN}" } };
  const staged = stageFor("cursor", scratch, { kit: plugin("kit", { ".mcp.json": json({ db }) }) });
  const { command, args, env } = staged.json("plugin/mcp.json").mcpServers.db;

  expect(env).toEqual({ AGENTPACK_PASSED_TOKEN: "${env:TOKEN}" });
  const { stdout } = await start(command, args, { env: { PATH: process.env.PATH, ...env, ...given } }).done;
  expect(stdout).toBe("hunter2\n");
});

test("a hook of its own dialect runs without the engine", async ({ scratch }) => {
  const handler = { command: "./guard.sh", matcher: "^rm", failClosed: true };
  const { hooks, fire, row } = stageHooks(scratch, {
    ".cursor-plugin/plugin.json": json({ name: "kit" }),
    "hooks/hooks.json": json({ version: 1, hooks: { beforeShellExecution: [handler] } }),
    "guard.sh": executable(`#!/bin/sh\n${prints({ permission: "ask" })}`),
  });

  expect(hooks).toEqual({ beforeShellExecution: [{ ...handler, command: expect.not.stringContaining("hook.cjs") }] });
  expect(await fire("beforeShellExecution", {})).toEqual({ permission: "ask" });
  expect(row("hook", "beforeShellExecution").outcome).toBe("native");
});

test.for([
  ["PreToolUse", "echo plain text", "preToolUse", SHELL, {}],
  ["PreToolUse", "echo no >&2; exit 2", "preToolUse", SHELL, denies("no")],
  [
    "PreToolUse",
    answers({ permissionDecision: "ask" }),
    "preToolUse",
    SHELL,
    denies(expect.stringContaining("confirm")),
  ],
  ["PreToolUse", prints({ continue: false, stopReason: "over" }), "preToolUse", SHELL, denies("over")],
  [
    "PreToolUse",
    answers({ updatedInput: { command: "pwd" } }),
    "preToolUse",
    SHELL,
    { updated_input: { command: "pwd" } },
  ],
  ["PostToolUse", "echo lint >&2; exit 2", "postToolUse", SHELL, { additional_context: "lint" }],
  ["UserPromptSubmit", "echo no >&2; exit 2", "beforeSubmitPrompt", {}, { continue: false, user_message: "no" }],
  ["SessionStart", "echo hello", "sessionStart", {}, { additional_context: "hello" }],
  ["Stop", "echo more >&2; exit 2", "stop", { status: "completed" }, { followup_message: "more" }],
  ["Stop", "echo more >&2; exit 2", "stop", { status: "aborted" }, {}],
])("%s: %s", async ([event, command, ownEvent, payload, expected], { scratch }) => {
  expect(await stageHooks(scratch, hookPackage([[event, command]])).fire(ownEvent, payload)).toEqual(expected);
});

test("a guard sees the names that it was written for", async ({ scratch }) => {
  const { fire, project, row } = stageHooks(scratch, hookPackage([["PreToolUse", TELLS, "Edit|mcp__db__drop"]]));
  const seen = async (tool_name, tool_input) =>
    JSON.parse((await fire("preToolUse", { tool_name, tool_input })).agent_message);

  expect(await seen("Write", { file_path: "a.ts", content: "x" })).toMatchObject({
    tool_name: "Edit",
    tool_input: { file_path: join(project, "a.ts"), new_string: "x" },
  });
  expect(await seen("MCP:drop", '{"table":"t"}')).toMatchObject({
    tool_name: "mcp__db__drop",
    tool_input: { table: "t" },
  });
  expect(await fire("preToolUse", { tool_name: "MCP:query" })).toEqual({});
  expect(row("hook", "PreToolUse").outcome).toBe("degraded");
});

test("context from before a call arrives after it, once", async ({ scratch }) => {
  const { fire, hooks } = stageHooks(
    scratch,
    hookPackage([["PreToolUse", answers({ additionalContext: "mind" }), "Bash"]]),
  );

  expect(hooks).toMatchObject({ preToolUse: [{ matcher: "Shell" }], postToolUse: [{ matcher: "Shell" }] });
  expect(await fire("preToolUse", SHELL)).toEqual({});
  expect(await fire("postToolUse", SHELL)).toEqual({ additional_context: "mind" });
  expect(await fire("postToolUse", SHELL)).toEqual({});
});
