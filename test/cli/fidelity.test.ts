import { join } from "node:path";
import { expect } from "vitest";
import { executable, json, markdown, plugin, skill, writeFiles } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { installStandIns, launchStandIn } from "../rig/stand-in.ts";

const KIT = plugin("kit", {
  "skills/lint/SKILL.md": skill("lint"),
  ".mcp.json": json({ db: { command: "db-server" } }),
});
const OLD_MANIFEST = '# Ours\nname = "shop"\n\n[dependencies]\nkit = { path = "../kit" }\n';
const denying = (...deny) => ({ ".claude/settings.json": json({ permissions: { deny } }) });

test.beforeEach(({ user }) => {
  installStandIns(user, "claude", "omp");
  writeFiles(join(user.dir, "kit"), KIT);
});

test("migrate shows the names and the rules that change, and then sets one key", async ({ project, user }) => {
  project.write({ "agentpack.toml": OLD_MANIFEST });
  writeFiles(user.home, denying("mcp__plugin_agentpack_db__drop"));
  await project.succeed("lock");
  const lock = project.read("pack.lock");
  expect((await project.succeed("status")).stdout).toContain("agentpack migrate");

  const { stdout } = await project.succeed("migrate", "--dry-run");
  expect(stdout).toMatch(/^skill +agentpack:lint +kit:lint +claude/m);
  expect(stdout).toContain("mcp__plugin_agentpack_db__drop becomes mcp__plugin_kit_db__drop");
  expect(project.read("agentpack.toml")).toBe(OLD_MANIFEST);

  await project.succeed("migrate");
  expect(project.read("agentpack.toml")).toBe(OLD_MANIFEST.replace('"shop"\n', '"shop"\nnaming = "native"\n'));
  expect(project.read("pack.lock")).toBe(lock);
  expect((await project.succeed("status")).stdout).not.toContain("agentpack migrate");
});

test("an old call in a prompt reaches the item", async ({ project }) => {
  await project.succeed("add", "../kit");

  for (const wasWarm of [false, true]) {
    const seen = await launchStandIn(project, ["claude", "-p", "/agentpack:lint now"]);
    expect([seen.wasWarm, seen.args.at(-1)]).toEqual([wasWarm, "/kit:lint now"]);
  }
});

test("a launch warns of an old permission rule once, and not when the new one is there", async ({ project, user }) => {
  await project.succeed("add", "../kit");
  const warnings = async () => (await launchStandIn(project, ["claude"])).stderr;

  writeFiles(user.home, denying("Skill(agentpack:lint)"));
  expect(await warnings()).toContain("Add `Skill(kit:lint)`");
  expect(await warnings()).toBe("");

  writeFiles(user.home, denying("Skill(agentpack:lint)", "Skill(kit:lint)"));
  expect(await warnings()).toBe("");
});

test("a fault in a package is told by add and status, and by no launch", async ({ project, user }) => {
  writeFiles(join(user.dir, "kit"), { "commands/empty.md": "\n" });

  expect((await project.succeed("add", "../kit")).stderr).toContain("commands/empty.md is empty");
  expect((await project.succeed("status")).stdout).toContain("commands/empty.md is empty");
  expect((await launchStandIn(project, ["claude"])).stderr).toBe("");
});

test("`Everything arrives` is said only when nothing is lost or left unread", async ({ project, user }) => {
  const status = async () => (await project.succeed("status", "--agent", "claude")).stdout;
  await project.succeed("add", "../kit");
  expect(await status()).toContain("Everything arrives");

  writeFiles(join(user.dir, "kit"), { "rules/house.md": "For maintainers" });
  expect(await status()).toMatch(/All that is read arrives.*include/s);

  project.write({
    "agentpack.toml": project.read("agentpack.toml").replace('"../kit"', '"../kit", include = ["rules"]'),
  });
  expect(await status()).toContain("Everything arrives");

  writeFiles(join(user.dir, "kit"), { "agents/a.md": markdown({ description: "A", permissionMode: "plan" }, "A") });
  expect(await status()).not.toMatch(/arrives\./);
});

test("a package's programs are on the PATH only after approval", async ({ project, user }) => {
  writeFiles(join(user.dir, "tools"), plugin("tools", { "bin/count": executable("#!/bin/sh") }));
  const env = { AGENTPACK_TRUST: "" };
  await project.succeed("add", "../tools", { env });
  expect(await project.run("claude", { env })).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("count is put on the agent's PATH"),
  });

  await project.succeed("trust", "--yes", { env });

  const script = 'return require("node:child_process").spawnSync("count").status';
  expect((await launchStandIn(project, ["claude"], { env, script })).result).toBe(0);
});
