import { dump, load } from "js-yaml";
import { parse as parseToml } from "smol-toml";
import { expect, test } from "vitest";
import { json, listFiles } from "../rig/files.ts";
import { CODEX, COMMENT, checkout, IDS, toolsOf, WORKFLOW } from "../rig/worktree-specs.ts";

const NATIVE = {
  ".cursor/worktrees.json":
    '// ours\n{"setup-worktree-unix": ["pnpm i"], "setup-worktree-windows": "up.ps1", "setup-worktree": ["x"]}',
  ".cursor/environment.json": json({
    name: "Box",
    install: "make",
    build: { dockerfile: "D" },
    agentCanUpdateSnapshot: false,
  }),
  [CODEX]: `version = 1\nname = "mine"\n[setup]\nscript = """\ncd web\nyarn\n"""\n[[actions]]\nname = "T"\nicon = "test"\ncommand = "cd web && yarn t"\n`,
  ".claude/launch.json": json({
    version: "0.0.1",
    autoVerify: false,
    configurations: [{ name: "a", runtimeExecutable: "sh", runtimeArgs: ["-c", "a | b"], port: 80 }],
  }),
  ".amp/services.yaml": "services:\n  web: {command: serve, port: 80}\n",
  ".agents/setup": "#!/usr/bin/env bash\nset -e\namp-deps\n",
  ".openhands/setup.sh": "#!/bin/bash\n# why\npip install .\n",
  [WORKFLOW]: dump({
    name: "Copilot Setup Steps",
    on: { workflow_dispatch: null, push: { paths: [WORKFLOW] } },
    jobs: {
      "copilot-setup-steps": {
        "runs-on": "big",
        permissions: { contents: "read" },
        steps: [{ uses: "actions/checkout@v5" }, { run: "cd a && make" }, { run: "go mod download" }],
      },
    },
  }),
};
const PARSERS = { json: (text) => JSON.parse(text.replace(/^\/\/.*/, "")), toml: parseToml, yaml: load, yml: load };
const meaningOf = (file, text) => PARSERS[file.split(".").at(-1)]?.(text) ?? text.replace(`${COMMENT}\n`, "");

test("with every tool's files present, import and sync keep each one's meaning and add no file", () => {
  const project = checkout(NATIVE);
  for (const id of IDS) {
    expect(project.import(id)).toMatchObject({ spec: { targets: [id] }, notes: [] });
    project.sync(toolsOf(id));
  }
  project.sync();

  const files = listFiles(project.dir).filter((file) => !file.startsWith(".agents/environments/"));
  expect(files).toEqual(Object.keys(NATIVE).sort());
  for (const file of files) expect(meaningOf(file, project.read(file)), file).toEqual(meaningOf(file, NATIVE[file]));
  expect(project.read(CODEX)).toContain(COMMENT);
});

test("one tool's spec is shared, is never overwritten, and generated files are not imported", () => {
  const program = { name: "api", program: "api.js", args: ["--port", 1], cwd: "${workspaceFolder}/api" };
  const project = checkout({ ".claude/launch.json": json({ configurations: [program] }) });

  expect(project.import("claude").spec).toEqual({
    "dev-commands": [{ name: "api", command: ["node", "api.js", "--port", "1"], cwd: "api" }],
  });
  project.sync();
  expect(() => project.import("claude")).toThrow("never overwrites");
  expect(() => project.import("codex")).toThrow("nothing to import");
});

test("a command with one tool's variable reaches no other tool", () => {
  const cleanup = "rm -rf $CODEX_WORKTREE_PATH/tmp";
  const codex = checkout({ [CODEX]: `[setup]\nscript = "a"\n[cleanup]\nscript = "${cleanup}"` });
  expect(codex.import("codex").spec).toEqual({ setup: "a", "x-codex": { cleanup } });
  codex.sync();

  const configurations = [{ name: "a", program: "${workspaceFolder}/a.js" }];
  const claude = checkout({ ".claude/launch.json": json({ configurations }) });
  expect(Object.keys(claude.import("claude").spec)).toEqual(["x-claude"]);
  claude.sync();
});

test.each([
  ["cursor", ".cursor/worktrees.json", json({ "setup-worktree": ["a"], "setup-worktree-windows": [] }), "an empty"],
  [
    "copilot",
    WORKFLOW,
    "jobs: {copilot-setup-steps: {permissions: {}, steps: [{uses: actions/checkout@v4}, {run: a}]}}",
    "`permissions`",
  ],
  ["codex", CODEX, '[setup]\nscript = "a"\n[setup.darwin]\nscript = "b"', "`setup.darwin`"],
  ["codex", CODEX, '[[actions]]\nname = "a"\ncommand = "b"\nplatform = "linux"', "`actions.platform`"],
  ["claude", ".claude/launch.json", json({ configurations: [{ name: "a", url: "http://x" }] }), "has no command"],
  [
    "claude",
    ".claude/launch.json",
    json({ configurations: [{ name: "a", program: "b", cwd: "/x" }] }),
    "inside the project",
  ],
  ["openhands", ".openhands/setup.sh", "#!/usr/bin/python3\nprint(1)", "its first line"],
  [
    "copilot",
    WORKFLOW,
    "jobs: {copilot-setup-steps: {steps: [{uses: actions/checkout@v4}, {run: 'a ${{ b }}'}]}}",
    "plain `run`",
  ],
])("%s: what %s cannot give is named, and the file stays as it is", (id, file, text, named) => {
  const project = checkout({ [file]: text });
  expect(project.import(id).notes).toEqual([expect.stringContaining(named)]);
  project.sync();
  expect(project.read(file)).toBe(text);
});
