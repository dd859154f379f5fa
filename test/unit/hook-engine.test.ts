import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { codexProtocol } from "../../src/agents/codex/hook-protocol.ts";
import { dispatch } from "../../src/runtime/hooks/dispatch.ts";
import { executable, json, markdown, plugin } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { stageFor } from "../rig/plan.ts";

const claudeHook = (event, matcher, handler) => ({
  hooks: { [event]: [{ matcher, hooks: [{ type: "command", ...handler }] }] },
});
const cursorHook = (event, handler) => ({ version: 1, hooks: { [event]: [handler] } });
const copilotHook = (event, handler) => ({ version: 1, hooks: { [event]: [{ type: "command", ...handler }] } });
const prints = (answer) => `echo '${JSON.stringify(answer)}'`;
const bash = (command, more) => ({
  hook_event_name: "PreToolUse",
  tool_name: "Bash",
  tool_input: { command },
  ...more,
});

/** Plans a package for an agent whose hooks all go through the engine, and gives a way to put calls to it. */
function engineFor(scratch, files, options) {
  const staged = stageFor("codex", scratch, { kit: plugin("kit", files) }, options);
  const table = staged.json("run/hooks.json");
  const surroundings = { env: { PATH: process.env.PATH, TMPDIR: scratch }, projectDir: staged.project };
  const ask = (call) =>
    dispatch(table, codexProtocol.decode({ session_id: "s", cwd: staged.project, ...call }), surroundings);
  return { ...staged, ask };
}
const withHooks = (scratch, hooks, files, options) =>
  engineFor(scratch, { "hooks/hooks.json": json(hooks), ...files }, options);

test.for([
  ["exit 2", claudeHook("PreToolUse", "Bash", { command: "echo no >&2; exit 2" }), "deny"],
  [
    "a deny after log lines",
    claudeHook("PreToolUse", "*", {
      command: `echo hi; ${prints({ hookSpecificOutput: { permissionDecision: "deny", permissionDecisionReason: "no" } })}`,
    }),
    "deny",
  ],
  [
    "the older block",
    claudeHook("PreToolUse", "B.*h", { command: prints({ decision: "block", reason: "no" }) }),
    "deny",
  ],
  ["exit 1", claudeHook("PreToolUse", "Bash", { command: "exit 1" }), undefined],
  ["another tool's hook", claudeHook("PreToolUse", "Edit|Write", { command: "exit 2" }), undefined],
  ["a time-out", claudeHook("PreToolUse", "Bash", { command: "sleep 30; exit 2", timeout: 0.05 }), undefined],
  [
    "Cursor's deny",
    cursorHook("beforeShellExecution", {
      matcher: "^rm ",
      command: prints({ permission: "deny", agent_message: "no" }),
    }),
    "deny",
  ],
  [
    "Cursor's matcher on another command",
    cursorHook("beforeShellExecution", { matcher: "^git ", command: "exit 2" }),
    undefined,
  ],
  [
    "Cursor's allow, which approves nothing",
    cursorHook("preToolUse", { matcher: "Shell", command: prints({ permission: "allow" }) }),
    undefined,
  ],
  ["Cursor's failClosed", cursorHook("preToolUse", { command: "echo no >&2; exit 1", failClosed: true }), "deny"],
  [
    "Copilot's deny",
    copilotHook("preToolUse", {
      matcher: "bash",
      bash: prints({ permissionDecision: "deny", permissionDecisionReason: "no" }),
    }),
    "deny",
  ],
  ["Copilot's exit 1", copilotHook("preToolUse", { bash: "echo no >&2; exit 1" }), "deny"],
])("the decision after %s", async ([, hooks, decision], { scratch }) => {
  const verdict = await withHooks(scratch, hooks).ask(bash("rm -rf x"));

  expect(verdict.decision).toBe(decision);
  if (decision) expect(verdict.reason).toMatch(/no$/);
});

const PATCH = "*** Begin Patch\n*** Update File: a.ts\n@@\n-old\n+new\n*** End Patch";
const ECHO = "cat >&2; exit 2";

test.for([
  [
    claudeHook("PreToolUse", "Edit", { command: ECHO }),
    (file) => ({
      hook_event_name: "PreToolUse",
      tool_name: "Edit",
      tool_input: { file_path: file, old_string: "old", new_string: "new" },
    }),
  ],
  [
    cursorHook("preToolUse", { matcher: "Write", command: ECHO }),
    (file) => ({
      hook_event_name: "preToolUse",
      conversation_id: "s",
      tool_name: "Write",
      tool_input: { file_path: file },
    }),
  ],
  [
    copilotHook("preToolUse", { matcher: "edit", bash: ECHO }),
    (file) => ({ toolName: "edit", toolArgs: { path: file, old_str: "old", new_str: "new" } }),
  ],
])("a script is told of a patch in its own dialect (%#)", async ([hooks, expected], { scratch }) => {
  const { ask, project } = withHooks(scratch, hooks);
  const { reason } = await ask({
    hook_event_name: "PreToolUse",
    tool_name: "apply_patch",
    tool_input: { command: PATCH },
  });

  expect(JSON.parse(reason)).toMatchObject(expected(join(project, "a.ts")));
});

test("`if` runs a handler only for the commands that it names, and whenever that is in doubt", async ({ scratch }) => {
  const { ask } = withHooks(scratch, claudeHook("PreToolUse", "Bash", { if: "Bash(git push:*)", command: "exit 2" }));
  const blocked = async (command) => (await ask(bash(command))).decision === "deny";

  for (const command of ["git push", "ls && A=1 git push -f", "echo $(git push)"])
    expect(await blocked(command), command).toBe(true);
  for (const command of ["git pushy", "echo 'git push'", "git status | cat"])
    expect(await blocked(command), command).toBe(false);
});

test.for([
  'sh "${CLAUDE_PLUGIN_ROOT}/hooks/a.sh"',
  "${CLAUDE_PLUGIN_ROOT}/hooks/a.sh",
  "sh '${CURSOR_PLUGIN_ROOT}/hooks/a.sh'",
  'echo "$(sh ${CLAUDE_PLUGIN_ROOT:-.}/hooks/a.sh)"',
  "if [ -x ./hooks/a.sh ]; then ./hooks/a.sh; fi",
  "sh -c 'cat \"$CLAUDE_PLUGIN_ROOT/data.txt\"'",
])("%s finds its package, through the engine and natively", async (command, { scratch }) => {
  const files = {
    "hooks/hooks.json": json(claudeHook("SessionStart", "startup", { command })),
    "hooks/a.sh": executable('#!/bin/sh\ncat "$(dirname "$0")/../data.txt"'),
    "data.txt": "found",
  };
  const native = stageFor("claude", scratch, { kit: plugin("kit", files) }).json("plugins/kit/hooks/hooks.json").hooks
    .SessionStart[0].hooks[0].command;

  expect((await engineFor(scratch, files).ask({ hook_event_name: "SessionStart", source: "startup" })).context).toBe(
    "found",
  );
  expect(execFileSync("sh", ["-c", native], { cwd: scratch, encoding: "utf8" }).trim()).toBe("found");
});

test("one hook in two dialects fires once, and different ones both do", async ({ scratch }) => {
  const { ask, report } = withHooks(
    scratch,
    claudeHook("SessionStart", "", { command: 'sh "${CLAUDE_PLUGIN_ROOT}/hooks/start.sh"' }),
    {
      ".cursor-plugin/plugin.json": json({ name: "kit", hooks: "./hooks/cursor.json" }),
      "hooks/cursor.json": json({
        version: 1,
        hooks: {
          sessionStart: [{ command: "./hooks/start.sh" }, { command: prints({ additional_context: "other" }) }],
        },
      }),
      "hooks/start.sh": executable('#!/bin/sh\necho . >> runs; echo "ran $(grep -c . runs)"'),
    },
    { include: ["hooks/cursor.json"] },
  );

  expect((await ask({ hook_event_name: "SessionStart" })).context.split("\n\n").sort()).toEqual(["other", "ran 1"]);
  expect((await ask({ hook_event_name: "SessionStart" })).context).toContain("ran 2");
  expect(report.map((row) => row.deliveredAs)).toEqual(["SessionStart", "SessionStart", "SessionStart"]);
});

test("a file-scoped rule arrives once, with the first matching file", async ({ scratch }) => {
  const { ask } = engineFor(scratch, { "rules/ts.mdc": markdown({ globs: "*.ts" }, "No any.") });
  const read = async (file) =>
    (await ask({ hook_event_name: "PostToolUse", tool_name: "Read", tool_input: { file_path: file } })).context;

  expect([await read("src/a.js"), await read("src/a.ts"), await read("src/b.ts")]).toEqual([
    undefined,
    "For files matching *.ts:\nNo any.",
    undefined,
  ]);
});

describe("a subagent held to `Read, Bash(npm test:*)`", () => {
  const files = { "agents/reader.md": markdown({ description: "Reads", tools: "Read, Bash(npm test:*)" }, "Read.") };

  test("may read and run what it lists", async ({ scratch }) => {
    const { ask } = engineFor(scratch, files);
    for (const command of [
      "cat a.txt | grep -n 'a > b' 2>/dev/null",
      "sed -n 1,20p a.ts",
      "git diff",
      "npm test -- x",
    ]) {
      expect((await ask(bash(command, { agent_type: "kit:reader" }))).decision, command).toBeUndefined();
    }
    expect((await ask(bash("touch x"))).decision).toBeUndefined();
  });

  test("may do nothing else", async ({ scratch }) => {
    const { ask } = engineFor(scratch, files);
    const commands = [
      "touch x",
      "cat a > b",
      'cat "$(touch x)"',
      "ls; rm x",
      "ls & rm x",
      "find . -delete",
      "sed -i s/a/b/ x",
      "sed -n 1p -i x",
      "sort -o x a",
      "git diff --output=x",
      "npm test && rm x",
    ];
    for (const command of commands)
      expect((await ask(bash(command, { agent_type: "kit:reader" }))).decision, command).toBe("deny");
    const patch = {
      hook_event_name: "PreToolUse",
      tool_name: "apply_patch",
      tool_input: { command: PATCH },
      agent_type: "kit:reader",
    };
    expect((await ask(patch)).decision).toBe("deny");
  });
});

test("a guard knows its package's server by the published name, also where the plan does not bring that server", async ({
  scratch,
}) => {
  const files = {
    "hooks/hooks.json": json(claudeHook("PreToolUse", "mcp__plugin_kit_my-db__drop", { command: "exit 2" })),
    ".mcp.json": json({ "my-db": { command: "x" } }),
  };
  const staged = stageFor(
    "codex",
    scratch,
    { kit: plugin("kit", files) },
    { home: { ".codex/config.toml": "[mcp_servers.my-db]" } },
  );
  const call = { hook_event_name: "PreToolUse", tool_name: "mcp__my_db__drop", cwd: scratch };

  expect((await dispatch(staged.json("run/hooks.json"), [call], { env: {}, projectDir: scratch })).decision).toBe(
    "deny",
  );
});
