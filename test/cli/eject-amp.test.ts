// No turn of Amp runs without a login, so the ejected plugin meets a stand-in for its interface.
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { json, markdown, writeFiles } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { answers, hookPackage, TELLS } from "../rig/staged-hooks.ts";
import { installStandIns, launchStandIn, readJson } from "../rig/stand-in.ts";

const KIT = hookPackage(
  [
    ["SessionStart", "echo From the start."],
    ["SubagentStart", answers({ additionalContext: "For a subagent." })],
    ["UserPromptSubmit", "if grep -q secret; then echo No secrets. >&2; exit 2; fi"],
    ["PreToolUse", TELLS, "Write|Edit"],
    ["PreToolUse", answers({ updatedInput: { command: "ls -l" } }), "Bash"],
    ["PreToolUse", answers({ permissionDecision: "ask" }), "WebFetch"],
    ["Stop", `grep -q '"stop_hook_active":true' || { echo Go on. >&2; exit 2; }`],
  ],
  {
    "commands/ship.md": "Ship $ARGUMENTS",
    "agents/scout.md": markdown({ description: "Looks", tools: "Read, Grep, Bash(git log:*)" }, "Look."),
    "rules/tabs.md": markdown({ alwaysApply: true }, "Use tabs."),
    "rules/css.md": markdown({ globs: "*.css" }, "No floats."),
    ".mcp.json": json({ db: { command: "db" } }),
  },
);

test.beforeEach(async ({ user, project, scratch }) => {
  writeFiles(join(user.dir, "kit"), KIT);
  await project.succeed("add", "../kit", "--no-sync");
  await project.succeed("eject", "amp");
  vi.stubEnv("TMPDIR", scratch);
  return () => vi.unstubAllEnvs();
});

test("the plugin serves hooks and subagents, under a launch too", async ({ project }) => {
  vi.stubEnv("AGENTPACK_AGENT", "amp");
  vi.stubEnv("AGENTPACK_PROJECT_DIR", project.dir);
  const { fire, seen, tools } = loadPlugin(project);
  const call = (tool, input) => fire("tool.call", { toolUseID: "1", tool, input });

  await fire("session.start", {});
  await fire("session.start", {});
  expect(await fire("agent.start", { message: "Hello" })).toMatchObject({ message: { content: "From the start." } });
  await fire("agent.start", { message: "A secret" });
  expect(seen.splice(0)).toEqual(["A hook blocked the prompt: No secrets.", "cancelled"]);

  expect(await call("Read", { path: "a" })).toEqual({ action: "allow" });
  expect(await call("Bash", { cmd: "ls" })).toEqual({ action: "modify", input: { cmd: "ls -l" } });
  expect((await call("read_web_page", {})).message).toContain("confirm this first");
  for (const [tool, input] of [
    ["create_file", { path: "a.css", content: "x" }],
    ["apply_patch", { patchText: "*** Begin Patch\n*** Add File: a.css\n+x\n*** End Patch" }],
    ["unheard_of", { changes: join(project.dir, "a.css") }],
  ]) {
    const { action, message } = await call(tool, input);
    expect([action, JSON.parse(message).tool_input.file_path]).toEqual([
      "reject-and-continue",
      join(project.dir, "a.css"),
    ]);
  }
  const read = { tool: "Read", input: { path: "a.css" }, status: "done", output: "a {}" };
  expect((await fire("tool.result", read)).output).toMatch(/^a \{\}.*No floats\.$/s);

  const end = { status: "done", messages: [] };
  expect(await fire("agent.end", end)).toEqual({ action: "continue", userMessage: "Go on." });
  await fire("agent.start", { message: "Go on." });
  expect(await fire("agent.end", end)).toBeUndefined();

  expect(await tools.delegate.execute({ agent: "scout", task: "A secret" }, { thread: { id: "main" } })).toBe("Found.");
  expect(seen).toEqual([
    { extends: "medium", instructions: expect.stringContaining("Look."), tools: ["Read", "Grep"] },
    { message: { content: "For a subagent.", display: false } },
  ]);
});

test("a launch no longer warns, and brings only the servers, which may not be approved", async ({ user, project }) => {
  installStandIns(user, "amp");
  const { args, env, stderr } = await launchStandIn(project, ["amp"]);

  expect(stderr).not.toContain("eject");
  expect(readJson(env.AGENTPACK_AMP_ADDITIONS).skillDir).toBeUndefined();
  expect(readJson(args[args.indexOf("--mcp-config") + 1])).toEqual(
    JSON.parse(project.read(".amp/settings.json"))["amp.mcpServers"],
  );
  expect(project.read("AGENTS.md")).toContain("Use tabs.");
  expect(project.read(".agents/skills/ship/SKILL.md")).toContain("Ship");
});

function loadPlugin(project) {
  const [handlers, tools, seen] = [{}, {}, []];
  const ui = { notify: async (text) => seen.push(text), confirm: () => Promise.reject(new Error("no screen")) };
  const fire = (name, event, id = "main") =>
    handlers[name](event, { ui, thread: { id, cancel: async () => seen.push("cancelled") } });
  const child = {
    id: "child",
    appendUserMessage: async ({ content }) => seen.push(await fire("agent.start", { message: content }, "child")),
    waitForResponse: async () => ({ content: [{ type: "text", text: "Found." }] }),
  };
  createRequire(import.meta.url)(join(project.dir, ".amp/plugins/agentpack.js")).default({
    on: (name, handler) => Object.assign(handlers, { [name]: handler }),
    registerTool: (tool) => Object.assign(tools, { [tool.name]: tool }),
    createAgent: (config) => seen.push(config) && { createThread: async () => child },
    helpers: {
      shellCommandFromToolCall: ({ tool, input }) => (tool === "Bash" ? { command: input.cmd } : null),
      filesModifiedByToolCall: ({ input }) => (input.changes ? [input.changes] : null),
      filePathFromURI: (uri) => uri,
      isPluginUINotAvailableError: ({ message }) => message === "no screen",
    },
  });
  return { fire, seen, tools };
}
