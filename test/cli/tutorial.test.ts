import { join, resolve } from "node:path";
import { expect } from "vitest";
import { executable, REPOSITORY, skill, writeFiles } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { installStandIns, readText } from "../rig/stand-in.ts";
import { AGENTPACK, start } from "../rig/user.ts";

// Run by the stand-in agent: which skills it was given, and what its hooks answer to `npm publish`.
const INSPECT_PLUGINS = `
  const { existsSync, readdirSync, readFileSync } = require("node:fs");
  const plugins = args.filter((arg) => arg.startsWith("--plugin-dir=")).map((arg) => arg.slice("--plugin-dir=".length));
  const having = (path) => plugins.filter((dir) => existsSync(dir + path));
  const input = JSON.stringify({ tool_name: "Bash", tool_input: { command: "npm publish --dry-run" } });
  return {
    skills: having("/skills").flatMap((dir) => readdirSync(dir + "/skills")),
    hookExits: having("/hooks/hooks.json").map((dir) => {
      const { command } = JSON.parse(readFileSync(dir + "/hooks/hooks.json")).hooks.PreToolUse[0].hooks[0];
      const env = { ...process.env, CLAUDE_PLUGIN_ROOT: dir };
      return require("node:child_process").spawnSync("sh", ["-c", command], { input, env }).status;
    }),
  };`;

test("the tutorial's commands work, and print what the page shows", async ({ forge, user }) => {
  forge.repo("anthropics/skills").commit({ "skills/pdf/SKILL.md": skill("pdf") });
  installStandIns(user, "claude");
  writeFiles(user.bin, { agentpack: executable(`#!/bin/sh\nexec node "${AGENTPACK}" "$@"\n`) });
  writeFiles(user.home, { ".gitconfig": "[user]\nname = Reader\nemail = reader@example.com\n" });
  // The reader has approved nothing yet.
  const { AGENTPACK_TRUST: _, ...env } = { ...user.env, STAND_IN_SCRIPT: INSPECT_PLUGINS };

  let cwd = user.home;
  const launches = [];
  for (const { file, content, command, shown } of stepsOf(readText(join(REPOSITORY, "docs", "tutorial.md")))) {
    if (file) writeFiles(cwd, { [file]: content });
    else if (command.startsWith("cd ")) cwd = resolve(cwd, command.slice("cd ".length));
    else {
      const { exitCode, stdout } = await start("sh", ["-c", `${command} 2>&1`], { cwd, env }).done;
      expect(exitCode, `$ ${command}\n${stdout}`).toBe(0);
      if (command.endsWith(" claude") && !shown) launches.push(JSON.parse(stdout).result);
      else expect(squeeze(stdout), `$ ${command}`).toMatch(patternOf(shown));
    }
  }

  expect(launches).toEqual([
    { skills: ["pdf"], hookExits: [] },
    { skills: [], hookExits: [2] },
    { skills: ["pdf"], hookExits: [2] },
  ]);
});

/** In the page's order: each file that the reader saves, and each command with the output shown below it. */
function stepsOf(page) {
  const blocks = page.matchAll(/(?:Save this as `(.+)`:\n\n)?```(\w+)\n([\s\S]*?)```/g);
  return [...blocks].flatMap(([, file, language, content]) => {
    if (file) return [{ file, content }];
    expect(language, content).toBe("console");
    return [...content.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm)].map(([, command, shown]) => ({ command, shown }));
  });
}

/** `…` stands for any text within a line. Alone on a line, it stands for any number of lines. */
function patternOf(shown) {
  const literal = squeeze(shown).replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
  return new RegExp(`^${literal.replace(/^…\n/gm, "(?:.*\n)*").replaceAll("…", ".*")}$`);
}

/** The width of a table's columns depends on text that the page leaves out. */
const squeeze = (text) => text.replace(/ +/g, " ");
