import { cpSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { readPackage } from "../../src/pipeline/read/read.ts";
import { json, listFiles, scratchDirectory, skill, writeFiles } from "../rig/files.ts";
import { treeOf } from "../rig/tree.ts";
import { AGENTPACK, createUser, start } from "../rig/user.ts";

const scratch = scratchDirectory();
const { env } = createUser(scratch);
const root = join(scratch, "it's $moved");
const run = (args, input = "", cwd = scratch) => start(process.execPath, args, { cwd, env, input }).done;
afterAll(() => rmSync(scratch, { recursive: true }));

beforeAll(async () => {
  const command = 'npx tsx "${CLAUDE_PLUGIN_ROOT}/src/guard.ts"';
  const source = writeFiles(join(scratch, "kit"), {
    ".claude-plugin/plugin.json": json({ name: "kit", version: "1.0.0", description: "A kit" }),
    "skills/tidy/SKILL.md": skill("tidy"),
    ".mcp.json": json({ mcpServers: { docs: { type: "http", url: "https://docs.example/mcp" } } }),
    "assets/reason.txt": "Not that",
    "hooks/hooks.json": json({
      hooks: {
        PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command }] }],
        UserPromptSubmit: [
          { hooks: ["one", "two"].map((word) => ({ type: "command", command: `echo ${word}`, targets: ["cursor"] })) },
        ],
        Stop: [{ hooks: [{ type: "command", command: "echo as it is; exit 3", targets: ["claude"] }] }],
      },
    }),
    "src/guard.ts": `import { readFileSync } from "node:fs";
      const { command }: { command: string } = JSON.parse(readFileSync(0, "utf8")).tool_input;
      if (command === "ask") console.log('{"hookSpecificOutput":{"permissionDecision":"ask"}}');
      if (command === "rm") {
        console.error(readFileSync(process.env.CLAUDE_PLUGIN_ROOT + "/assets/reason.txt", "utf8"));
        process.exit(2);
      }`,
  });
  const built = await run([AGENTPACK, "build", "--target", "amp,claude,codex,cursor"], "", source);
  expect(built.exitCode, built.stderr + built.stdout).toBe(0);
  renameSync(join(source, "artifact"), root);
  rmSync(source, { recursive: true });
});

const guard = (target, input) => run([join(root, `hooks/pre-tool-use-guard.${target}.mjs`)], input);
const call = (tool_name, command) =>
  json({ hook_event_name: "PreToolUse", session_id: "s", cwd: scratch, tool_name, tool_input: { command } });

test("a wrapper names its target only if the hook has several", () => {
  expect(listFiles(join(root, "hooks"))).toEqual([
    "guard.mjs",
    "hooks.json",
    ...["claude", "codex", "cursor"].map((target) => `pre-tool-use-guard.${target}.mjs`),
    "stop.mjs",
    "user-prompt-submit-2.mjs",
    "user-prompt-submit.mjs",
  ]);
});

test("Claude Code gets what the script said", async () => {
  expect(await guard("claude", call("Bash", "rm"))).toMatchObject({ exitCode: 2, stderr: "Not that\n" });
  expect(await run([join(root, "hooks/stop.mjs")])).toMatchObject({ exitCode: 3, stdout: "as it is\n" });
});

const denied = (reason) => ({
  hookSpecificOutput: expect.objectContaining({
    permissionDecision: "deny",
    permissionDecisionReason: expect.stringContaining(reason),
  }),
});

test.each([
  ["codex", "a deny", call("Bash", "rm"), denied("Not that")],
  ["codex", "a question", call("Bash", "ask"), denied("confirm")],
  ["codex", "a broken call", "{", denied("Install the plugin again")],
  ["codex", "no objection", call("Bash", "ls"), {}],
  [
    "cursor",
    "a deny",
    call("Shell", "rm"),
    { permission: "deny", user_message: "Not that", agent_message: "Not that" },
  ],
  ["cursor", "no objection", call("Shell", "ls"), {}],
])("the %s wrapper translates %s", async (target, _case, input, answer) => {
  expect(JSON.parse((await guard(target, input)).stdout)).toEqual(answer);
});

test("two wrappers that hold context back each hand over their own", async () => {
  const wrappers = ["", "-2"].map((suffix) => join(root, `hooks/user-prompt-submit${suffix}.mjs`));
  const input = json({ conversation_id: "c", session_id: "c", cwd: scratch, prompt: "Hi", tool_name: "Shell" });
  for (const wrapper of wrappers) await run([wrapper], input);

  const answers = await Promise.all(wrappers.map((wrapper) => run([wrapper, "PostToolUse"], input)));

  expect(answers.map(({ stdout }) => JSON.parse(stdout).additional_context)).toEqual(["one", "two"]);
});

test("Amp's folder works alone", async () => {
  const alone = join(scratch, "amp");
  cpSync(join(root, ".amp/plugins/kit"), join(alone, "kit"), { recursive: true });
  writeFiles(alone, {
    "host.mjs": `import plugin, { description } from "./kit/index.js";
      const handlers = {}, skills = [];
      await plugin({
        on: (name, handler) => (handlers[name] = handler),
        registerSkill: async ({ path }) => skills.push(path),
        helpers: { shellCommandFromToolCall: ({ input }) => ({ command: input.cmd }), filesModifiedByToolCall: () => null },
      });
      const answer = await handlers["tool.call"]({ tool: "Bash", input: { cmd: "rm" } }, { thread: { id: "t" } });
      console.log(JSON.stringify({ description, skills, answer }));`,
  });
  expect(JSON.parse((await run([join(alone, "host.mjs")])).stdout)).toEqual({
    description: "A kit",
    skills: ["skills/tidy"],
    answer: { action: "reject-and-continue", message: "Not that" },
  });
  expect(listFiles(join(alone, "kit/skills"))).toEqual(["tidy/SKILL.md", "tidy/mcp.json"]);
});

test("a built root, read as a package, has each hook and server once", () => {
  const { items, warnings } = readPackage(treeOf(root), "kit");
  expect(warnings).toEqual([]);
  expect(items.map(({ name, path }) => [name, path])).toEqual([
    ["tidy", "skills/tidy/SKILL.md"],
    ["PreToolUse", "hooks/hooks.json"],
    ["Stop", "hooks/hooks.json"],
    // Each of Cursor's two prompt hooks is also called where it hands its context over.
    ...["beforeSubmitPrompt", "beforeSubmitPrompt", "postToolUse", "postToolUse"].map((name) => [
      name,
      ".cursor-plugin/hooks.json",
    ]),
    ["docs", ".mcp.json"],
  ]);
});
