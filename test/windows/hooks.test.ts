// Wine has no bash and no working PowerShell. Stand-ins show which one is started, and with what.
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, vi } from "vitest";
import { json, plugin, writeFiles } from "../rig/files.ts";
import { readJson } from "../rig/stand-in.ts";
import { npmProgram, test, toWindows } from "./rig/fixtures.ts";
import { NODE_EXE } from "./rig/node.ts";
import { GUARD_LINE, guarded, launchStandIn } from "./rig/packages.ts";

const CALL = json({ hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: "forbidden" } });
const NEEDS_BASH = 'cat | node "${CLAUDE_PLUGIN_ROOT}/guard.cjs"';
const tellsArguments = (name) => npmProgram(name, `console.error("${name}", process.argv.at(-1)); process.exit(2);`);

async function add(windows, files) {
  writeFiles(join(windows.project, "kit"), files);
  await windows.succeed("add", "./kit");
}

/** Launches Claude Code, and gives a way to run the first handler of each of its groups before a tool. */
async function claudeHooks(windows, env) {
  const launch = await launchStandIn(windows, "claude", { env });
  const { PreToolUse } = readJson(join(launch.generation, "plugins/kit/hooks/hooks.json")).hooks;
  const run = ({ hooks: [{ command, args }] }) => windows.start(command, args, { input: CALL, env });
  return { ...launch, run: () => Promise.all(PreToolUse.map(run)) };
}

/** The same for Codex, whose hooks all go through the engine. It gives the engine's answer. */
async function engineAnswer(windows, env) {
  const { generation } = await launchStandIn(windows, "codex", { env });
  const args = [...["hook.cjs", "hooks.json"].map((file) => toWindows(join(generation, "run", file))), "PreToolUse"];
  const { stdout } = await windows.start(windows.node, args, { input: CALL, env });
  return JSON.parse(stdout).hookSpecificOutput;
}

test("without Git Bash, a plain line and a list of arguments still block", async ({ windows }) => {
  const args = ["${CLAUDE_PLUGIN_ROOT}/guard.cjs", "/it's", 'a "b" $c & %d%', ""];
  await add(windows, guarded([{ command: GUARD_LINE }, { command: "node", args }]));

  const claude = await claudeHooks(windows);

  expect(claude.warnings).toBe("");
  expect(await claude.run()).toMatchObject([
    { exitCode: 2, stderr: 'guard: ["line"]\n' },
    { exitCode: 2, stderr: `guard: ${JSON.stringify(args.slice(1))}\n` },
  ]);
});

test("a guard that needs bash denies and each launch warns, though WSL's bash is there", async ({ windows }) => {
  await add(windows, guarded([{ command: NEEDS_BASH }, { command: 'bash "${CLAUDE_PLUGIN_ROOT}/guard.cjs"' }]));
  const wsl = join(windows.dir, "Windows/System32/bash.exe");
  mkdirSync(dirname(wsl), { recursive: true });
  symlinkSync(NODE_EXE, wsl);
  const env = { Path: `${toWindows(dirname(wsl))};${windows.env.Path}` };
  const denied = expect.stringMatching(/^The call is denied.* needs Git Bash.*CLAUDE_CODE_GIT_BASH_PATH/);

  const claude = await claudeHooks(windows, env);

  expect(claude.warnings).toMatch(/Git Bash was not found, so some hooks of `kit` cannot run.* are denied/);
  expect(await launchStandIn(windows, "claude", { env })).toMatchObject({ wasWarm: true, warnings: claude.warnings });
  expect(await claude.run()).toMatchObject(Array(2).fill({ exitCode: 2, stderr: denied }));
  expect(await engineAnswer(windows, env)).toMatchObject({
    permissionDecision: "deny",
    permissionDecisionReason: denied,
  });
  const { items } = JSON.parse((await windows.succeed("status", "--agent", "claude", "--json", { env })).stdout);
  expect(items.map(({ outcome }) => outcome)).toEqual(["degraded", "degraded"]);
});

test("CLAUDE_CODE_GIT_BASH_PATH names the bash for lines, and lists do without it", async ({ windows }) => {
  await add(windows, guarded([{ command: NEEDS_BASH }, { command: "node", args: ["./guard.cjs", "/a"] }]));
  writeFiles(join(windows.dir, "git"), tellsArguments("bash"));

  const claude = await claudeHooks(windows, {
    CLAUDE_CODE_GIT_BASH_PATH: toWindows(join(windows.dir, "git/bash.cmd")),
  });

  expect(claude.warnings).toBe("");
  expect((await claude.run()).map(({ stderr }) => stderr)).toEqual([
    'bash cat | node "${AGENTPACK_PACKAGE_ROOT}/guard.cjs"\n',
    'guard: ["/a"]\n',
  ]);
});

test("a Copilot hook runs its `powershell` command", async ({ windows }) => {
  const preToolUse = [
    { type: "command", bash: "./a.sh", powershell: ".\\a.ps1" },
    { type: "command", powershell: "Write-Output only" },
  ];
  await add(windows, plugin("kit", { "hooks/hooks.json": json({ version: 1, hooks: { preToolUse } }), "a.ps1": "" }));
  writeFiles(windows.bin, tellsArguments("pwsh"));

  const { permissionDecisionReason: reason } = await engineAnswer(windows);

  expect(reason).toContain('pwsh & "${env:AGENTPACK_PACKAGE_ROOT}\\a.ps1"');
  expect(reason).toContain("pwsh Write-Output only");
});

test("a background hook outlives the engine, and one that hangs is ended", async ({ windows }) => {
  const files = {
    "late.cjs": 'setTimeout(() => require("fs").writeFileSync("late.txt", ""), 4000)',
    "hangs.cjs": "setInterval(() => {}, 1000)",
  };
  const handlers = [
    { command: "node ./late.cjs", async: true },
    { command: "node ./hangs.cjs", timeout: 0.2 },
  ];
  await add(windows, guarded([...handlers, { command: GUARD_LINE }], files));

  expect(await engineAnswer(windows)).toMatchObject({ permissionDecision: "deny" });

  await vi.waitFor(() => expect(existsSync(join(windows.project, "late.txt"))).toBe(true), 30_000);
});

test("a hook that was ejected on Linux blocks under cmd", async ({ project, windows }) => {
  writeFiles(join(project.dir, "kit"), guarded([{ command: GUARD_LINE }]));
  await project.succeed("add", "./kit");
  await project.succeed("eject", "claude");
  const [{ hooks }] = JSON.parse(project.read(".claude/settings.json")).hooks.PreToolUse;

  const { stdout } = await windows.inCmd(hooks[0].command, { cwd: toWindows(project.dir), input: CALL });

  expect(JSON.parse(stdout).hookSpecificOutput).toMatchObject({ permissionDecision: "deny" });
});

test("a hook loads its package's npm dependencies", async ({ registry, windows }) => {
  const { tarball, integrity } = registry.publish({ name: "lib", files: { "index.js": 'module.exports = "locked"' } });
  const manifest = { dependencies: { lib: "1.0.0" } };
  const packages = { "": manifest, "node_modules/lib": { version: "1.0.0", resolved: tarball, integrity } };
  const files = {
    "guard.cjs": 'console.error(require("lib")); process.exit(2);',
    "package.json": json(manifest),
    "package-lock.json": json({ lockfileVersion: 3, packages }),
  };
  await add(windows, guarded([{ command: GUARD_LINE }], files));

  expect(await engineAnswer(windows)).toMatchObject({ permissionDecisionReason: "locked" });
});
