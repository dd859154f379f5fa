import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { listFiles, skill } from "../rig/files.ts";
import { publishServer, serverManifest } from "../rig/locked-server.ts";
import { readJson, readText } from "../rig/stand-in.ts";
import { test, toWindows } from "./rig/fixtures.ts";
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
