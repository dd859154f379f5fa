import { execFileSync } from "node:child_process";
import { appendFileSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { link, plugin, skill, skillFiles, writeFiles } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { installStandIns, keepRunning, launchStandIn } from "../rig/stand-in.ts";

const COPY = ".agents/plugins/agentpack";
const LINT = `${COPY}/skills/lint/SKILL.md`;
const SHIP = `${COPY}/skills/ship/SKILL.md`;

test.beforeEach(async ({ user, project }) => {
  installStandIns(user, "agy");
  writeFiles(join(user.dir, "kit"), plugin("kit", skillFiles("skills", { lint: skill("lint"), ship: skill("ship") })));
  await project.succeed("add", "../kit");
});

test("a launch makes the copy, from any folder, unseen by Git, and removes it with the last item", async ({
  user,
  project,
}) => {
  const git = (...args) => execFileSync("git", args, { cwd: project.dir, env: user.env, stdio: "pipe" }).toString();
  git("init");
  project.write({ "src/a.txt": "" });
  expect(project.has(".agents")).toBe(false);

  const seen = await launchStandIn(project, ["agy", "-p", "hi"], { cwd: "src" });
  expect(seen.args).toEqual(["--add-dir", join(project.dir, "src"), "--add-dir", project.dir, "-p", "hi"]);
  expect(project.read(LINT)).toBe(skill("lint"));
  expect(git("status", "--porcelain", "-uall")).not.toContain(".agents");
  expect((await launchStandIn(project, ["agy", "--add-dir=x"])).args).toEqual(["--add-dir=x"]);

  await project.succeed("remove", "kit");
  expect(project.has(LINT)).toBe(true);
  await launchStandIn(project, ["agy"]);
  expect(project.has(".agents")).toBe(false);
});

test("a warm launch notices a copy that is edited, added to or gone", async ({ project }) => {
  project.write({ ".agents/plugins/theirs/plugin.json": "{}" });
  await launchStandIn(project, ["agy"]);
  for (const harm of [
    () => project.write({ [LINT]: "edited" }),
    () => project.write({ [`${COPY}/rules/extra.md`]: "added" }),
    () => rmSync(join(project.dir, COPY), { recursive: true }),
  ]) {
    expect(await launchStandIn(project, ["agy"])).toMatchObject({ wasWarm: true, args: ["--add-dir", project.dir] });
    harm();
    await launchStandIn(project, ["agy"]);
    expect([project.read(LINT), project.has(`${COPY}/rules/extra.md`)]).toEqual([skill("lint"), false]);
  }
  expect(readdirSync(join(project.dir, ".agents/plugins"))).toEqual(["agentpack", "theirs"]);
});

test("another mode changes only what differs, and says so if an agent is running", async ({ project }) => {
  appendFileSync(join(project.dir, "agentpack.toml"), '\n[modes.lean]\ndisable = ["package-path:kit:skills/ship"]\n');
  await launchStandIn(project, ["agy"]);
  const running = await keepRunning(project, ["agy"]);
  const { ino } = statSync(join(project.dir, LINT));

  const { stderr } = await launchStandIn(project, ["--mode", "lean", "agy"]).finally(running.stop);

  expect(stderr).toContain("Antigravity is already running here");
  expect([project.has(SHIP), statSync(join(project.dir, LINT)).ino]).toEqual([false, ino]);
  await launchStandIn(project, ["agy"]);
  expect(project.has(SHIP)).toBe(true);
});

test("a folder that is not ours, and a link out of the project, stop the launch untouched", async ({
  user,
  project,
}) => {
  project.write({ [LINT]: "mine" });
  expect(await project.run("agy")).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("not made by agentpack"),
  });
  expect(project.read(LINT)).toBe("mine");

  rmSync(join(project.dir, ".agents"), { recursive: true });
  project.write({ ".agents/plugins": link(writeFiles(join(user.dir, "elsewhere"), { "a.txt": "" })) });
  expect(await project.run("agy")).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("leads out") });
  expect(readdirSync(join(user.dir, "elsewhere"))).toEqual(["a.txt"]);
});
