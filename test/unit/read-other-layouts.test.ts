import { describe, expect, onTestFinished, test } from "vitest";
import { removeTree } from "../../src/base/files.ts";
import { describeWarning } from "../../src/model/diagnostic.ts";
import { readOverlay } from "../../src/pipeline/read/read.ts";
import { geminiDialect } from "../../src/runtime/hooks/dialects/gemini.ts";
import { json, link, markdown, plugin, scratchDirectory, skill, writeFiles } from "../rig/files.ts";
import { readFiles } from "../rig/package.ts";
import { treeOf } from "../rig/tree.ts";

const found = ({ items }) => items.map((item) => `${item.kind} ${item.slug ?? item.name}`);
const gemini = (fields, files) => ({ "gemini-extension.json": json({ name: "gem", ...fields }), ...files });
const pi = (lists, files) => ({ "package.json": json({ name: "@acme/pie", pi: lists }), ...files });
const servers = (name) => ({ mcpServers: { [name]: { command: "x" } } });
const copilotHooks = json({ version: 1, hooks: { sessionEnd: [{ bash: "x" }] } });

test.each([
  {
    title: "a portable plugin",
    files: {
      "plugin.json": json({
        name: "p",
        extensions: { "org.acme": { agents: "./x/b.md", instructions: { paths: ["i"] } } },
      }),
      "skills/a/SKILL.md": skill("a"),
      "x/b.agent.md": "B",
      "org.acme/i/r.md": "---\napplyTo: '**'\n---\nR",
      "com.github.copilot/hooks/hooks.json": copilotHooks,
      "mcp.json": json(servers("s")),
      "lsp.json": json({ lspServers: { l: { command: "x", fileExtensions: { ".x": "x" } } } }),
    },
    items: ["skill a", "subagent b", "rule r", "hook sessionEnd", "mcp s", "lsp l"],
  },
  {
    title: "a Gemini extension with bad commands",
    files: gemini(servers("s"), {
      "GEMINI.md": "G",
      "commands/g/a.toml": "prompt='A'",
      "commands/b.toml": "prompt=",
      "commands/c.toml": "a=1",
      "commands/d.toml": "prompt='!{x'",
    }),
    items: ["command a", "rule gem", "mcp s"],
    warnings: ["b.toml is not valid TOML (line 1", "c.toml has no `prompt`", "never closed"],
  },
  {
    title: "a plugin that is a Gemini extension too",
    files: gemini(servers("twin"), {
      ...plugin("tools", { ".mcp.json": json(servers("s")), "commands/g-a.md": "A" }),
      "GEMINI.md": "G",
      "commands/g/a.toml": "prompt='A'",
      "commands/b.toml": "prompt='B'",
    }),
    items: ["command g-a", "mcp s", "command b", "command a", "rule tools", "mcp twin"],
  },
  {
    title: "a pi package",
    files: pi(
      { skills: ["./s"], prompts: ["p/*.md", "!p/old.md", "node_modules/gone/p"] },
      { "s/a/SKILL.md": skill("a"), "p/b.md": "B", "p/old.md": "O" },
    ),
    items: ["skill a", "command b"],
    warnings: ["node_modules/gone/p is skipped"],
  },
  {
    title: "a pi package by keyword",
    files: { "package.json": json({ keywords: ["pi-package"] }), "prompts/a.md": "A" },
    items: ["command a"],
  },
  {
    title: "Copilot's project folders",
    files: {
      ".github/skills/s/SKILL.md": skill("s"),
      ".github/prompts/p.prompt.md": "P",
      ".github/agents/a.md": "A",
      ".github/chatmodes/m.chatmode.md": "M",
      ".github/copilot-instructions.md": "C",
      ".github/instructions/i.instructions.md": "I",
      ".github/hooks/end.json": copilotHooks,
      ".github/ISSUE_TEMPLATE/bug.md": "B",
    },
    items: ["skill s", "command p", "subagent a", "subagent m", "rule kit", "rule i", "hook sessionEnd"],
  },
  {
    title: "Copilot's files in plain folders",
    files: {
      "prompts/p.prompt.md": "P",
      "prompts/system.md": "S",
      "a.agent.md": "A",
      "instructions/i.instructions.md": "I",
      "package.json": "{",
    },
    items: ["command p", "subagent a", "rule i"],
  },
  {
    title: "a plugin's own development set-up",
    files: plugin("tools", { "commands/a.md": "A", ".github/agents/b.agent.md": "B", "x/SKILL.md": skill("x") }),
    items: ["command a"],
  },
  {
    title: "an .apm folder",
    files: {
      "apm.yml": "name: x\ndependencies:\n  apm: [acme/base]\n",
      ".apm/prompts/p.prompt.md": "P",
      ".apm/instructions/i.instructions.md": "I",
    },
    items: ["command p", "rule i"],
    warnings: ["not followed: acme/base"],
  },
  {
    title: "a collection of skills without a skills folder",
    files: {
      "a/SKILL.md": skill("a"),
      "g/b/SKILL.md": skill("b"),
      "tests/x/SKILL.md": skill("x"),
      "g/fixtures/y/SKILL.md": skill("y"),
    },
    items: ["skill a", "skill b"],
  },
  {
    title: "an agents folder added by itself",
    module: "github.com/acme/kit/agents",
    files: { "a.md": "A", "g/b.md": "B", "README.md": "R" },
    items: ["subagent a", "subagent b"],
  },
  {
    title: "subagents go by the name that they state, if it is theirs alone",
    files: {
      "agents/01-long.md": markdown({ name: "short" }, "A"),
      "agents/b.md": markdown({ name: "same" }, "B"),
      "agents/c.md": markdown({ name: "same" }, "C"),
      "agents/d.agent.md": markdown({ name: "C# / .NET" }, "D"),
    },
    items: ["subagent short", "subagent b", "subagent c", "subagent d"],
  },
  {
    title: "a skill beside a manifest that is not read",
    files: gemini({}, { "SKILL.md": skill("a") }),
    items: ["skill kit"],
    warnings: ["gemini-extension.json is not read"],
  },
])("$title", ({ files, module, items, warnings = [] }) => {
  const content = readFiles(files, { module });
  expect(found(content)).toEqual(items);
  expect(content.warnings.map(describeWarning)).toEqual(warnings.map((part) => expect.stringContaining(part)));
});

test("of two names that differ in case, one is read", () => {
  const dir = writeFiles(scratchDirectory(), { "rules/A.md": "A" });
  onTestFinished(() => removeTree(dir));
  const { entries } = treeOf(dir);
  const content = readOverlay({ dir, entries: [...entries, { ...entries[0], path: "rules/a.md" }] });
  expect(content).toMatchObject({
    items: [{ name: "A" }],
    warnings: [{ code: "ITEM_SKIPPED", location: { file: "rules/a.md" } }],
  });
});

test.each([
  ["commands/a.toml", "prompt='Fix {{args}} in @{src/a b}'", "Fix $ARGUMENTS in @src/a b\n"],
  ["commands/a.toml", `prompt="!{grep {{args}} | awk '{print}'}"`, "!`grep \"$ARGUMENTS\" | awk '{print}'`\n"],
  ["commands/a.toml", "\ufeffprompt='''\r\n!{a\r\nb}'''\r\n", "\n```!\na\nb\n```\n"],
  [".pi/prompts/a.md", "Fix $@ and $1", "Fix $ARGUMENTS and $1"],
  ["commands/a.md", 'Run x "$@" {{args}}', 'Run x "$@" {{args}}'],
  ["a.prompt.md", "Fix ${input:bug:Which?}, ${input:bug}", "Fix $ARGUMENTS, $ARGUMENTS"],
  [
    "a.prompt.md",
    "Move ${input:a} to ${input:b:path}",
    expect.stringMatching(/^Move <a> to <b: path>\n\nTake <a>, <b> .*\$ARGUMENTS\n$/),
  ],
])("%s holding %j", (path, text, body) => {
  expect(readFiles({ [path]: text }).items).toMatchObject([{ kind: "command", body }]);
});

test.each([
  ["a.md", "[read_file, run_shell_command, glob, mystery]", ["Read", "Bash", "Glob", "mystery"]],
  ["a.md", "[edit, search]", ["Edit", "search"]],
  ["a.agent.md", "[read, search, edit]", ["Read", "Grep", "Glob", "Edit", "Write"]],
  ["a.agent.md", "[web/fetch, execute/runTests, edit/createFile]", ["WebFetch", "execute/runTests", "Write"]],
  ["a.agent.md", "[github/get_issue, docs/*, constructor]", ["mcp__github__get_issue", "mcp__docs", "constructor"]],
])("the tools of %s, %s", (name, listed, tools) => {
  expect(readFiles({ [`agents/${name}`]: `---\ntools: ${listed}\n---\nA` }).items).toMatchObject([{ tools }]);
});

test("a Copilot prompt's tools are no approvals", () => {
  const [command] = readFiles({
    "a.prompt.md": markdown({ tools: ["execute"], agent: "ask", model: "[A, B]" }, "${input:x}"),
  }).items;
  expect(command).toMatchObject({ allowedTools: undefined, argumentHint: "<x>", fields: { model: "A" } });
  expect(command.fields).not.toHaveProperty("agent");
});

describe("Gemini", () => {
  test("servers", () => {
    const mcpServers = {
      a: {
        command: "node",
        args: ["${extensionPath}${/}s.js"],
        env: { K: "$KEY" },
        cwd: "${workspacePath}",
        timeout: 5000,
      },
      b: { httpUrl: "https://mcp.example/mcp" },
      c: { url: "https://mcp.example/sse" },
    };
    expect(readFiles(gemini({ mcpServers })).items.map((item) => item.definition)).toMatchObject([
      { args: ["${extensionPath}/s.js"], env: { K: "${KEY}" }, cwd: undefined, toolTimeoutSeconds: 5 },
      { transport: "http", url: "https://mcp.example/mcp" },
      { transport: "sse" },
    ]);
  });

  test("context files are always on, with their imports", () => {
    const files = gemini(
      { contextFileName: ["AGENTS.md"] },
      { "AGENTS.md": "A\n@./d/b.md\n", "d/b.md": "B\n@../AGENTS.md" },
    );
    expect(readFiles(files).items).toMatchObject([{ activation: "always", body: "A\nB\n\n" }]);
  });

  test("hooks keep their events, and see their own tool names", () => {
    const hooks = [{ command: "sh ${extensionPath}${/}a.sh", timeout: 5000 }];
    const events = {
      SessionStart: [{ hooks }],
      BeforeTool: [{ matcher: "write_file|replace", hooks }],
      AfterModel: [{ hooks }],
    };
    const { items } = readFiles(gemini({}, { "hooks/hooks.json": json({ hooks: events }) }));
    const command = "sh ${extensionPath}/a.sh";
    expect(items).toMatchObject(
      Object.keys(events).map((name) => ({ name, dialect: "gemini", timeoutSeconds: 5, command })),
    );
    expect(items.map(({ name }) => geminiDialect.trigger(name)?.event)).toEqual([
      "SessionStart",
      "PreToolUse",
      undefined,
    ]);
    expect(["Edit", "Bash"].map((tool_name) => geminiDialect.matches(items[1], { tool_name }))).toEqual([true, false]);
    expect(geminiDialect.encode(items[1], { tool_name: "Edit" })).toMatchObject({
      hook_event_name: "BeforeTool",
      tool_name: "replace",
    });
  });
});

test("pi's extensions are found by folder, glob and workspace", () => {
  const scripts = ["e/a.ts", "e/a.test.ts", "e/b/index.ts", "e/b/lib.ts", "e/old.ts", "g/c.js", "packages/d/x.ts"];
  const content = readFiles(
    pi(
      { extensions: ["./e", "!e/old.ts", "g/*.js", "node_modules/@acme/d/x.ts"] },
      {
        ...Object.fromEntries(scripts.map((path) => [path, "x"])),
        "packages/d/package.json": json({ name: "@acme/d" }),
      },
    ),
  );
  expect(content).toMatchObject({ name: "pie", warnings: [] });
  expect(content.parts).toMatchObject(
    ["e/a.ts", "e/b/index.ts", "g/c.js", "packages/d/x.ts"].map((path) => ({ kind: "extension", format: "pi", path })),
  );
});

test.each([
  ["nothing", {}, []],
  ["a copy", { "AGENTS.md": "A\n", "CLAUDE.md": "A\r\n" }, ["rule agents"]],
  ["a link", { "AGENTS.md": "A", "CLAUDE.md": link("AGENTS.md") }, ["rule agents"]],
  ["an import", { "AGENTS.md": "A", "CLAUDE.md": "@AGENTS.md\n" }, ["rule agents"]],
  [
    "two texts and a server",
    { "AGENTS.md": "A", "CLAUDE.md": "C", "mcp.json": json(servers("s")) },
    ["rule agents", "rule claude", "mcp s"],
  ],
])("an overlay with %s", (_, files, items) => {
  const dir = scratchDirectory();
  onTestFinished(() => removeTree(dir));
  const content = readOverlay(treeOf(writeFiles(dir, files)));
  expect([found(content), content.warnings]).toEqual([items, []]);
});
