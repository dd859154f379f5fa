// The main job with nothing but Node, so that it can run on Windows too.
import { readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { executable, markdown, plugin, scratchDirectory, skill, writeFiles } from "../rig/files.ts";
import { AGENTPACK, start } from "../rig/user.ts";

const AGENT = "#!/usr/bin/env node\nconsole.log(JSON.stringify(process.argv.slice(2)));";
const SHIM = '@ECHO off\r\nSET dp0=%~dp0\r\nSET "_prog=node"\r\n"%_prog%" "%dp0%\\codex" %*\r\n';

test("add, launch cold and warm, eject and remove", async () => {
  const dir = scratchDirectory();
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const kit = plugin("kit", {
    "skills/lint/SKILL.md": skill("lint"),
    "rules/a.md": markdown({ alwaysApply: true }, 'Say "a" & %b%.'),
  });
  writeFiles(join(dir, "my shop", "kit"), kit);
  writeFiles(dir, { "bin/codex": executable(AGENT), "bin/codex.cmd": SHIM });
  const home = join(dir, "home");
  const env = {
    HOME: home,
    USERPROFILE: home,
    PATH: dirname(process.execPath),
    SystemRoot: process.env.SystemRoot,
    CODEX_PATH: join(dir, "bin", "codex"),
  };
  const run = async (...args) => {
    const result = await start(process.execPath, [AGENTPACK, ...args], { cwd: join(dir, "my shop"), env }).done;
    expect(result, args.join(" ")).toMatchObject({ exitCode: 0 });
    return result.stdout;
  };

  await run("add", "./kit");
  for (const prompt of ["one & two", '"three"\n%four%']) {
    const args = JSON.parse(await run("codex", prompt));
    expect(args.slice(-2)).toEqual([String.raw`developer_instructions="Say \"a\" & %b%."`, prompt]);
    const [, marketplace] = /kit@(.+)\.enabled/.exec(args.join("\n"));
    expect(
      readFileSync(join(home, ".codex/plugins/cache", marketplace, "kit/local/skills/lint/SKILL.md"), "utf8"),
    ).toBe(skill("lint"));
  }
  for (const args of [
    ["sync", "--verify-only"],
    ["eject"],
    ["eject", "--check"],
    ["eject", "--remove"],
    ["remove", "kit"],
  ])
    await run(...args);
});
