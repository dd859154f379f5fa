import { execFileSync } from "node:child_process";
import { readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { executable, json, listFiles, skill, writeFiles } from "../rig/files.ts";
import { publishServer, serverManifest } from "../rig/locked-server.ts";
import { readJson, readText } from "../rig/stand-in.ts";
import { npmProgram, test, toWindows } from "./rig/fixtures.ts";
import { NODE_EXE } from "./rig/node.ts";
import { kit, launchStandIn } from "./rig/packages.ts";

const LOCAL = { "local/skills/mine/SKILL.md": skill("mine") };
const filesOf = (dir) => Object.fromEntries(listFiles(dir).map((file) => [file, readText(join(dir, file))]));

test("add and eject write what they write on Linux", async ({ forge, project, windows }) => {
  forge.repo("acme/kit").commit(kit());
  for (const place of [project, windows]) {
    place.write({ ...LOCAL, "agentpack.toml": 'name = "shop"\n' });
    await place.succeed("add", "acme/kit", place === windows ? ".\\local" : "./local");
    await place.succeed("eject");
  }

  expect(filesOf(windows.project)).toEqual(filesOf(project.dir));

  await windows.succeed("eject", "--check");
  await windows.succeed("eject", "--remove");
  expect(readdirSync(windows.project).sort()).toEqual(["agentpack.toml", "local", "pack.lock"]);
});

test("a lock from Linux syncs frozen, and copies that stand for links are mended", async ({
  forge,
  project,
  windows,
}) => {
  forge.repo("acme/kit").commit(kit());
  project.write(LOCAL);
  await project.succeed("add", "acme/kit", "./local");
  windows.write({ ...LOCAL, "agentpack.toml": project.read("agentpack.toml"), "pack.lock": project.read("pack.lock") });

  await windows.succeed("sync", "--frozen");

  const staged = listFiles(windows.home).filter((file) => !file.includes("/cache/"));
  const copies = staged.filter((file) => file.endsWith("lint/notes/same.md")).map((file) => join(windows.home, file));
  expect(new Set(copies.map(readText))).toEqual(new Set(["Be brief."]));
  for (const copy of copies) writeFileSync(copy, "changed");
  expect(await windows.run("sync", "--verify-only")).toMatchObject({ exitCode: 1 });
  await windows.succeed("sync", "--frozen");
  expect(new Set(copies.map(readText))).toEqual(new Set(["Be brief."]));
  await windows.succeed("sync", "--verify-only");
});

test("a path dependency with an executable file and CRLF syncs frozen", async ({ project, windows }) => {
  const script = "#!/bin/sh\necho hi\n";
  project.write({ ...LOCAL, "local/skills/mine/run.sh": executable(script) });
  const git = (dir, ...args) => execFileSync("git", ["-C", dir, ...args], { env: project.user.env, encoding: "utf8" });
  git(project.dir, "init", "--quiet");
  await project.succeed("add", "./local");
  git(project.dir, "add", ".");
  git(project.dir, "-c", "user.name=Jo", "-c", "user.email=jo@acme.example", "commit", "--quiet", "-m", "Start");
  git(windows.project, "clone", "--quiet", "-c", "core.autocrlf=true", "-c", "core.filemode=false", project.dir, ".");
  // Wine has no Git, so a stand-in repeats what this machine's says of the clone.
  const local = join(windows.project, "local");
  const answers = {
    "--stage": git(local, "ls-files", "-z", "--stage", "--eol", "--others", "--exclude-standard"),
    config: git(local, "config", "-z", "--get-regexp", "^core\\."),
  };
  const standIn = `process.stdout.write(process.argv.map((word) => (${json(answers)})[word] ?? "").join(""))`;
  writeFiles(windows.bin, npmProgram("git", standIn));
  expect(windows.read("local/skills/mine/run.sh")).toContain("\r\n");

  await windows.succeed("sync", "--frozen");
});

test("a git.exe in the checkout is not taken for Git", async ({ windows }) => {
  const tell = 'if (process.execPath.endsWith("git.exe")) require("fs").writeFileSync(__dirname + "/ran", "")';
  windows.write({ "tell.cjs": tell, ".git/HEAD": "", ".agents/skills/a/SKILL.md": skill("a"), "agentpack.toml": "" });
  symlinkSync(NODE_EXE, join(windows.project, "git.exe"));

  await windows.run("worktree", "setup", { env: { NODE_OPTIONS: "--require ./tell.cjs" } });

  expect(windows.has("ran")).toBe(false);
});

test("the everyday commands run", async ({ forge, windows }) => {
  const repo = forge.repo("acme/kit").commit(kit());
  await windows.succeed("init");
  await windows.succeed("add", "acme/kit");
  repo.commit({ "skills/new/SKILL.md": skill("new") });

  for (const line of ["update", "list", "status", "audit", "remove kit", "gc"])
    await windows.succeed(...line.split(" "));

  expect(listFiles(windows.home).filter((file) => file.endsWith("SKILL.md"))).toEqual([]);
});

test("a rename outwaits a program that has the file open, and names one that stays", async ({ windows }) => {
  windows.write({ ...LOCAL, "other/skills/b/SKILL.md": skill("b") });
  await windows.succeed("add", "./local");
  const lock = toWindows(join(windows.project, "pack.lock"));

  await windows.succeed("add", "./other", { holds: lock });

  expect(windows.read("pack.lock")).toContain("other");
  expect((await windows.run("list", { locks: [lock] })).stderr).toContain("another program is using it");
});

test("a server that was locked on Linux is installed and starts", async ({ project, registry, windows }) => {
  publishServer(registry, 'console.log(require("dep"))');
  project.write(serverManifest());
  await project.succeed("lock");
  windows.write({ ...serverManifest(), "pack.lock": project.read("pack.lock") });

  const { generation } = await launchStandIn(windows, "cursor");

  const { command, args } = readJson(join(generation, "plugin/mcp.json")).mcpServers.toy;
  expect(await windows.start(command, args)).toMatchObject({ exitCode: 0, stdout: "locked\n" });
});
