import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { json, listFiles, markdown, plugin, skill } from "../../rig/files.ts";
import { test } from "../../rig/fixtures.ts";
import { stageFor } from "../../rig/plan.ts";
import { answers, hookPackage, runStagedHook, TELLS } from "../../rig/staged-hooks.ts";

const calls = (name, args) => ({ toolCall: { name, args } });
const SHELL = calls("run_command", { CommandLine: "ls" });
const injects = (systemMessage) => ({ injectSteps: [{ systemMessage: { systemMessage } }] });

function stageHooks(scratch, ...scripts) {
  const staged = stageFor("agy", scratch, { kit: hookPackage(scripts) });
  const hooks = staged.json("plugin/hooks.json").agentpack;
  function fire(event, payload, env) {
    const [entry] = hooks[event];
    const common = { conversationId: "c1", workspacePaths: [staged.project] };
    return runStagedHook((entry.hooks?.[0] ?? entry).command, { ...common, ...payload }, scratch, env);
  }
  return { ...staged, hooks, fire };
}

test("each kind gets its file, and none holds a server's values", ({ scratch }) => {
  const kit = plugin("kit", {
    "skills/lint/SKILL.md": skill("lint"),
    "commands/ship.md": "Ship $ARGUMENTS",
    "agents/scout.md": markdown(
      { name: "scout", description: "Looks", tools: "Read, mcp__db", model: "opus" },
      "Look.",
    ),
    "rules/web.mdc": markdown({ description: "Web", globs: '["*.{ts,tsx}"]' }, "No any."),
    ".mcp.json": json({
      db: { command: "db", env: { KEY: "hunter2" } },
      docs: { type: "http", url: "https://acme.test/mcp" },
    }),
  });
  const files = {
    ".agents/rules/read.md": markdown({ trigger: "always_on" }, "Read."),
    ".agents/rules/dropped.md": markdown({ alwaysApply: true }, "Dropped."),
  };
  const staged = stageFor("agy", scratch, { kit }, { files, env: { AGENTPACK_KEEP_ATTRIBUTION: "1" } });

  expect(listFiles(staged.path("plugin"))).toEqual([
    "agents/scout.md",
    "mcp_config.json",
    "plugin.json",
    "rules/dropped.md",
    "rules/web.md",
    "skills/ship/SKILL.md",
  ]);
  expect(staged.read("plugin/agents/scout.md")).toContain("tools:\n  - view_file\nmainAgent: false\n");
  expect(staged.read("plugin/rules/dropped.md")).toContain("trigger: always_on\n");
  expect(staged.read("plugin/rules/web.md")).toContain("trigger: glob\nglobs: '**/*.ts,**/*.tsx'\n");
  expect(staged.json("plugin/mcp_config.json").mcpServers).toEqual({
    db: {
      command: process.execPath,
      args: [staged.path("run/mcp-run.cjs"), "--spec", staged.path("run/servers/db.json")],
    },
    docs: { serverUrl: "https://acme.test/mcp" },
  });
});

test.for([
  ["PreToolUse", "echo plain text", "PreToolUse", SHELL, { decision: "allow" }],
  ["PreToolUse", "echo no >&2; exit 2", "PreToolUse", SHELL, { decision: "deny", reason: "no" }],
  ["PreToolUse", answers({ permissionDecision: "ask" }), "PreToolUse", SHELL, { decision: "force_ask" }],
  [
    "PreToolUse",
    answers({ updatedInput: { command: "pwd" } }),
    "PreToolUse",
    SHELL,
    { decision: "deny", reason: expect.stringContaining("pwd") },
  ],
  ["SessionStart", "echo hello", "SessionStart", {}, injects("hello")],
  ["UserPromptSubmit", "echo first", "PreInvocation", { invocationNum: 0 }, injects("first")],
  ["UserPromptSubmit", "echo later", "PreInvocation", { invocationNum: 1 }, {}],
  ["Stop", "echo more >&2; exit 2", "Stop", {}, { decision: "continue", reason: "more" }],
  ["Stop", `grep -q 'active":true' || exit 2`, "Stop", { continuationActive: false, executionNum: 1 }, {}],
  ["Stop", "exit 2", "Stop", { terminationReason: "USER_CANCELED" }, {}],
])("%s: %s", async ([event, command, ownEvent, payload, expected], { scratch }) => {
  expect(await stageHooks(scratch, [event, command]).fire(ownEvent, payload)).toEqual(expected);
});

test("a guard is registered for its tools alone, sees neutral calls, and is reported as degraded", async ({
  scratch,
}) => {
  const { fire, hooks, project, row } = stageHooks(scratch, ["PreToolUse", TELLS, "Edit|mcp__db__drop"]);
  const seen = async (...call) => JSON.parse((await fire("PreToolUse", calls(...call))).reason);
  const edit = { tool_name: "Edit", tool_input: { file_path: join(project, "a.ts"), new_string: "x" } };

  expect(hooks.PreToolUse[0].matcher).toBe("replace_file_content|multi_replace_file_content|edit_file|call_mcp_tool");
  expect(await seen("edit_file", { Path: "a.ts", Replacement: "x" })).toMatchObject(edit);
  expect(
    await seen("multi_replace_file_content", { TargetFile: "a.ts", ReplacementChunks: [{ ReplacementContent: "x" }] }),
  ).toMatchObject(edit);
  expect(await seen("call_mcp_tool", { ServerName: "agentpack_db", ToolName: "drop" })).toMatchObject({
    tool_name: "mcp__db__drop",
  });
  expect(row("hook", "PreToolUse").outcome).toBe("degraded");
});

test("feedback on a tool call reaches the model before its next call", async ({ scratch }) => {
  const { fire } = stageHooks(scratch, ["PostToolUse", "echo lint >&2; exit 2"]);

  expect(await fire("PostToolUse", { ...SHELL, error: "failed" })).toEqual({});
  expect(await fire("PostToolUse", SHELL)).toEqual({});
  expect(await fire("PreInvocation", { invocationNum: 1 })).toEqual(injects("lint"));
});

test("a hook whose generation is gone steps aside, but only under plain agy", async ({ scratch }) => {
  const { fire, path, project } = stageHooks(scratch, ["PreToolUse", "exit 2"]);
  rmSync(path(""), { recursive: true });

  expect(await fire("PreToolUse", SHELL)).toBeUndefined();
  await expect(fire("PreToolUse", SHELL, { AGENTPACK_PROJECT_DIR: project })).rejects.toThrow("ended with 1");
});
