import { join } from "node:path";
import { expect } from "vitest";
import { plainWords } from "../../src/base/shell.ts";
import { portableNodeLine, throughBatch } from "../../src/base/windows.ts";
import { withPowerShellVariables } from "../../src/pipeline/plan/powershell.ts";
import { copyLinks } from "../../src/pipeline/stage/copied-links.ts";
import { startOnWindows } from "../../src/runtime/hooks/interpreters.ts";
import { json, link, plugin, writeFiles } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { stageFor } from "../rig/plan.ts";

const shim = (program, call) => `@ECHO off\r\nSET dp0=%~dp0\r\nSET "_prog=${program}"\r\nendLocal & ${call} %*\r\n`;
const ARGS = ["-c", 'rules="a & b"\n%PATH%'];

test.for([
  [
    shim("node", '"%_prog%"  "%dp0%\\node_modules\\acme\\cli.js"'),
    "NODE",
    ["C:\\npm\\node_modules\\acme\\cli.js", ...ARGS],
  ],
  [shim("", '"%dp0%\\..\\acme\\acme.exe"  '), "C:\\acme\\acme.exe", ARGS],
])("a shim's target is started without cmd (%#)", ([text, file, args]) => {
  expect(throughBatch("C:\\npm\\acme.cmd", text, ARGS, "NODE")).toEqual({ file, args });
});

test("any other batch file gets its arguments escaped, and none with a line break", () => {
  const text = shim("bun", '"%_prog%"  "%dp0%\\cli.js"');

  expect(throughBatch("C:\\my tools\\a.cmd", text, ['a"&b', "%X%", "c\\"], "NODE").args.at(-1)).toBe(
    String.raw`"set NoDefaultCurrentDirectoryInExePath=1&& C:\my^ tools\a.cmd ^^^"a\^^^"^^^&b^^^" ^^^"^^^%X^^^%^^^" ^^^"c\\^^^""`,
  );
  expect(() => throughBatch("a.cmd", text, ARGS, "NODE")).toThrow("line break");
});

test("a hook's line suits every shell, or is refused", () => {
  expect(portableNodeLine(["C:\\Users\\A B\\hook.cjs", "Stop"])).toBe('node "C:/Users/A B/hook.cjs" Stop');
  for (const folder of ["100%", "a\u201d; b"])
    expect(() => portableNodeLine([`C:\\${folder}\\hook.cjs`])).toThrow("cannot be started");
});

test.for([
  ['node "${ROOT}/a b.js" $ROOT/c --d=e', ["node", "C:/$x y/a b.js", "C:/$x y/c", "--d=e"]],
  [`a '' 'it'\\''s $ROOT' $EMPTY "$EMPTY"`, ["a", "", "it's $ROOT", ""]],
  ...[
    "a | b",
    "a; b",
    "a\nb",
    "a > b",
    "a *",
    "a ~",
    "A=1 b",
    'a "$(b)"',
    "a `b`",
    "a $UNSET",
    "a ${ROOT:-b}",
    "a 'b",
  ].map((line) => [line, undefined]),
])("the words of %j without a shell", ([line, words]) => {
  expect(plainWords(line, (name) => ({ ROOT: "C:/$x y", EMPTY: "" })[name])).toEqual(words);
});

test("a line with many variables is read at once", () => {
  const start = performance.now();
  expect(plainWords(`echo "${"$CLAUDE_PROJECT_DIR ".repeat(7)}$(date)"`, () => "")).toBeUndefined();
  expect(performance.now() - start).toBeLessThan(1000);
});

test.for([
  ["./a.ps1 -Name ./b.ps1", '& "${env:R}/a.ps1" -Name ./b.ps1'],
  ["cd x; ${ROOT}\\a.ps1 $env:ROOT/b", 'cd x; & "${env:R}\\a.ps1" "${env:R}/b"'],
  ["a `\r\n  ./a.ps1\r\n  ./a.ps1", 'a `\r\n  "${env:R}/a.ps1"\r\n  & "${env:R}/a.ps1"'],
  ['node "${ROOT}/a $b" $env:ROOT.Length', 'node "${env:R}/a $b" ${env:R}.Length'],
  ["& '${ROOT}/it''s $(b) \"c\"' '$d'", '& "${env:R}/it\'s `$(b) `"c`"" \'$d\''],
])("PowerShell gets the folders in %j from variables", ([line, expected]) => {
  const references = { names: "ROOT", root: "R", variableFor: () => "R", startsAtRoot: (path) => path === "./a.ps1" };
  expect(withPowerShellVariables(line, references)).toBe(expected);
});

test.for([
  [{ git: "/Git/cmd/git.exe" }, "/Git/bin/bash.exe"],
  [{ git: "/Git/mingw64/bin/git.exe" }, "/Git/bin/bash.exe"],
  [{}, "/Programs/Git/bin/bash.exe"],
  [{}, "/msys/bash.exe"],
  [{}, undefined],
])("Git Bash is found, and never WSL's (%#)", ([onPath, bash]) => {
  const wsl = ["/Windows/System32/bash.exe", "/WindowsApps/bash.exe"];
  const env = {
    Path: "/Windows/System32;/WindowsApps;/msys",
    PROGRAMFILES: "/Programs",
    CLAUDE_CODE_GIT_BASH_PATH: wsl[0],
  };
  const find = (name) => onPath[name] ?? [...wsl, bash].find((file) => file === name);

  expect(startOnWindows({ command: "a | b", shell: "sh" }, env, "/", find).program).toBe(bash);
});

test("a hook with only a PowerShell command is skipped on other systems", ({ scratch }) => {
  const hooks = json({ version: 1, hooks: { preToolUse: [{ type: "command", powershell: "exit 2" }] } });
  const { row } = stageFor("copilot", scratch, { kit: plugin("kit", { "hooks/hooks.json": hooks }) });

  expect(row("hook", "preToolUse")).toMatchObject({ outcome: "skipped", notes: [expect.stringContaining("Windows")] });
});

test.for([
  [true, ["a/f", "chain", "to-a ->", "through", "a/up ->", "a/self ->", "out ->", "out-file"]],
  [false, ["a/f", "chain", "to-a/f", "through", "out/g", "out-file"]],
])("links become copies; with junctions: %s", ([linksFolders, expected], { scratch }) => {
  writeFiles(scratch, { g: "", loop: link(".") });
  const links = { chain: "through", "to-a": "a", through: "to-a/f", "a/up": "..", "a/self": "self", out: scratch };
  const planned = [
    { path: "a/f", content: "" },
    ...Object.entries({ ...links, "out-file": join(scratch, "g") }).map(([path, linkTo]) => ({ path, linkTo })),
  ];

  const { files } = copyLinks(planned, linksFolders);

  expect(files.map(({ path, linkTo }) => (linkTo ? `${path} ->` : path))).toEqual(expected);
});

test("links to folders that become junctions are not followed", () => {
  const links = Array.from({ length: 40 }, (_, n) => ({ path: `${n >> 1}/${n}`, linkTo: `../${(n >> 1) + 1}` }));
  const start = performance.now();

  expect(copyLinks([...links, { path: "20/f", content: "" }], true).files).toHaveLength(41);
  expect(performance.now() - start).toBeLessThan(1000);
});
