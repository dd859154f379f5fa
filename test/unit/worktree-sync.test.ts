import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { worktreeToolIds } from "../../src/agents/registry.ts";
import { json, link, listFiles } from "../rig/files.ts";
import { CODEX, COMMENT, checkout, IDS, SPEC, toolsOf, WORKFLOW } from "../rig/worktree-specs.ts";

const SHOP = `
setup: [npm ci, sh tools/copy-env.sh]
setup-windows: npm.cmd ci
cleanup: docker compose down
install: npm ci
start: sudo service docker start
terminals:
  - {name: api, command: npm run api}
dev-commands:
  - {name: Web, command: [npm, run, dev], cwd: web, port: 5173, auto-port: true, env: {DEBUG: 1, API: 1.10}}
x-copilot: {timeout-minutes: 20, steps: [{uses: actions/setup-node@v4}]}
`;

test("one spec gives each tool's exact file, and a second sync has nothing to do", () => {
  const { dir, read, sync, plan } = checkout({ [SPEC]: SHOP });
  sync();

  expect(JSON.parse(read(".cursor/worktrees.json"))).toEqual({
    "setup-worktree-unix": ["npm ci", "sh tools/copy-env.sh"],
    "setup-worktree-windows": ["npm.cmd ci"],
  });
  expect(JSON.parse(read(".cursor/environment.json"))).toEqual({
    install: "npm ci",
    terminals: [{ name: "api", command: "npm run api" }],
    start: "sudo service docker start",
  });
  expect(read(CODEX)).toBe(`${COMMENT}
version = 1
name = "shop"

[setup]
script = """
npm ci
sh tools/copy-env.sh"""

[setup.win32]
script = "npm.cmd ci"

[cleanup]
script = "docker compose down"

[[actions]]
name = "Web"
icon = "run"
command = "cd web && npm run dev"
`);
  const web = { name: "Web", runtimeExecutable: "npm", runtimeArgs: ["run", "dev"], cwd: "web", port: 5173 };
  expect(JSON.parse(read(".claude/launch.json"))).toEqual({
    version: "0.0.1",
    configurations: [{ ...web, autoPort: true, env: { DEBUG: "1", API: "1.10" } }],
  });
  const command = 'sh "${CLAUDE_PROJECT_DIR:-.}/.claude/hooks/agentpack-worktree-setup.sh"';
  const hooks = [{ type: "command", command, timeout: 1800 }];
  expect(JSON.parse(read(".claude/settings.json")).hooks).toEqual({
    SessionStart: [{ matcher: "startup", hooks }],
    SubagentStart: [{ hooks }],
    PostToolUse: [{ matcher: "EnterWorktree", hooks }],
  });
  expect(read(".openhands/setup.sh")).toBe(`#!/bin/bash\n${COMMENT}\nnpm ci\n`);
  expect(read(".agents/setup")).toBe(`#!/usr/bin/env bash\n${COMMENT}\nnpm ci\n`);
  expect(statSync(join(dir, ".agents/setup")).mode & 0o111).toBe(0o111);
  expect(read(".amp/services.yaml")).toBe(`${COMMENT}\nservices:\n  api:\n    command: npm run api\n`);
  expect(read(WORKFLOW)).toBe(`${COMMENT}
name: Copilot Setup Steps
on: workflow_dispatch
jobs:
  copilot-setup-steps:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v4
      - run: npm ci
`);
  expect(listFiles(dir).filter((file) => read(file).includes(dir))).toEqual([]);
  expect(plan()).toMatchObject({ writes: [], conflicts: [] });
});

test("files with nothing left to hold go, and the user's settings are as they were", () => {
  const settings = '{\n\t"model": "opus",\n\t"hooks": { "SessionStart": [{ "hooks": [] }] }\n}\n';
  const { dir, read, sync, write } = checkout({ [SPEC]: SHOP, ".claude/settings.json": settings });
  sync();
  write({ [SPEC]: "name: shop" });
  sync();

  expect(listFiles(dir)).toEqual([SPEC, ".claude/settings.json"]);
  expect(read(".claude/settings.json")).toBe(settings);
});

test("another tool's files stay unless it is retired", () => {
  const { sync, plan } = checkout({ [SPEC]: "install: npm ci" });
  sync();

  expect(plan(toolsOf("cursor")).writes).toEqual([]);
  expect(plan(toolsOf("cursor"), toolsOf("amp")).writes).toContainEqual({ file: ".agents/setup" });
});

test.each([
  ["means the same", '// mine\n{"setup-worktree-unix": ["npm ci",],}', []],
  ["has another command", '{"setup-worktree-unix": ["npm i"]}', ["taken"]],
  ["has a key that a spec cannot carry", '{"setup-worktree-unix": ["npm ci"], "more": 1}', ["taken"]],
  ["names a script", '{"setup-worktree-unix": "npm ci"}', ["taken"]],
  ["does not parse", "{", ["taken"]],
])("an unrecorded file that %s", (_, text, causes) => {
  const { plan } = checkout({ [SPEC]: "setup: npm ci", ".cursor/worktrees.json": text });
  expect(plan().conflicts.map(({ cause }) => cause)).toEqual(causes);
});

test("import is offered only where it would work", () => {
  const { sync, plan, write } = checkout({ [SPEC]: "setup: a", ".agents/environments/codex.yaml": "name: x" });
  sync();
  write({ [CODEX]: "a = 1", ".cursor/worktrees.json": "{}", ".claude/hooks/agentpack-worktree-setup.sh": "b" });
  const offered = Object.fromEntries(plan().conflicts.map(({ tool, isImportable }) => [tool, isImportable]));
  expect(offered).toEqual({ claude: false, codex: false, cursor: true });
});

test("a hook that the user adapted is not added again", () => {
  const { sync, read, write, plan } = checkout({ [SPEC]: "setup: a" });
  sync();
  const adapted = read(".claude/settings.json").replace("1800", "3600");
  write({ ".claude/settings.json": adapted });
  sync();
  expect(JSON.parse(read(".claude/settings.json"))).toEqual(JSON.parse(adapted));
  expect(plan().writes).toEqual([]);
});

test("the names that completion offers are those of the tools", () => expect(worktreeToolIds()).toEqual(IDS));

test("a record cannot have another file deleted, and a link cannot bring one in", () => {
  const { sync, read, write, plan } = checkout({ [SPEC]: "install: x" });
  sync(toolsOf("amp"));
  const record = JSON.parse(read(".agents/environments/.generated.json"));
  record.tools.amp.files.push({ ...record.tools.amp.files[0], path: "mine.sh" });
  write({ "mine.sh": read(".agents/setup"), ".agents/environments/.generated.json": json(record) });
  expect(plan().writes.map(({ file }) => file)).not.toContain("mine.sh");

  write({ ".agents/environments/z.yaml": link(process.execPath) });
  expect(plan).toThrow("z.yaml leads out of the project");
});
