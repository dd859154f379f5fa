import { appendFileSync, cpSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { json, plugin, skill, writeFiles } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { installStandIns, launchStandIn } from "../rig/stand-in.ts";
import { openTerminal } from "../rig/terminal.ts";

const hooks = (command) => json({ hooks: { Stop: [{ hooks: [{ type: "command", command }] }] } });
const KIT = plugin("kit", {
  "hooks/hooks.json": hooks("sh ${CLAUDE_PLUGIN_ROOT}/stop.sh"),
  "stop.sh": "true",
  "skills/a/SKILL.md": skill("a"),
});
const REFUSED = { exitCode: 1, stdout: "", stderr: expect.stringContaining("Run `agentpack trust`") };

function makeWary(user) {
  delete user.env.AGENTPACK_TRUST;
  installStandIns(user, "claude");
}

test.beforeEach(({ user }) => makeWary(user));

test("a fresh clone with a hook launches only once approved, and not after its script changes", async ({
  project,
  newUser,
}) => {
  project.write(Object.fromEntries(Object.entries(KIT).map(([file, text]) => [`kit/${file}`, text])));
  await project.succeed("add", "./kit", "--yes");
  const teammate = newUser("teammate");
  makeWary(teammate);
  const [clone, second] = ["clone", "second"].map(teammate.project);
  for (const { dir } of [clone, second]) cpSync(project.dir, dir, { recursive: true });

  await clone.succeed("sync");
  const refusal = await clone.run("claude");
  expect(refusal).toMatchObject(REFUSED);
  expect(refusal.stderr).toContain("hook Stop: sh ${CLAUDE_PLUGIN_ROOT}/stop.sh");
  expect((await clone.run("trust")).exitCode).toBe(1);

  await clone.succeed("trust", "--yes");
  await launchStandIn(clone, ["claude"]);
  expect((await launchStandIn(clone, ["claude"])).wasWarm).toBe(true);
  await launchStandIn(second, ["claude"]);

  appendFileSync(join(clone.dir, "kit/stop.sh"), "; false");
  expect(await clone.run("claude")).toMatchObject(REFUSED);
});

test("neither a revoked approval nor AGENTPACK_TRUST outlives itself in a warm launch", async ({ forge, project }) => {
  forge.repo("acme/kit").commit(KIT);
  expect((await project.succeed("add", "acme/kit")).stderr).toContain("nothing is approved");
  await launchStandIn(project, ["claude"], { env: { AGENTPACK_TRUST: "1" } });
  expect(await project.run("claude")).toMatchObject(REFUSED);

  await project.succeed("add", "acme/kit", "--yes");
  await launchStandIn(project, ["claude"]);
  expect((await project.succeed("trust", "--list")).stdout).toMatch(/^Approved:\n {2}github.com\/acme\/kit\n/);
  await project.succeed("trust", "--revoke");
  expect(await project.run("claude")).toMatchObject(REFUSED);
});

test("add and update approve what they change, and nothing that was there before", async ({ forge, project }) => {
  const repo = forge.repo("acme/kit").commit(KIT);
  project.write({ ".agents/hooks/hooks.json": hooks("echo overlay") });
  await project.succeed("add", "acme/kit", "--yes");
  repo.commit({ "stop.sh": "false" });
  await project.succeed("update", "--yes");

  expect((await project.succeed("trust", "--list")).stdout).toMatch(
    /^Approved:\n {2}github.com\/acme\/kit\n.*\nNot approved:\n {2}\.agents\n/,
  );
});

test("the prompt takes no, yes, and always for a folder, on a real terminal", async ({ project, user }) => {
  const kit = writeFiles(join(user.dir, "kit"), KIT);
  const answer = async (args, text) => {
    const terminal = openTerminal(project, args, { env: { STAND_IN_SCRIPT: "process.exit(7)" } });
    expect(await terminal.see("Approve it? [y/N/a]")).toContain("stop.sh");
    terminal.type(`${text}\r`);
    return terminal.done;
  };

  expect([await answer(["add", "../kit"], ""), project.has("agentpack.toml")]).toEqual([1, false]);
  expect(await answer(["add", "../kit"], "y")).toBe(0);
  appendFileSync(join(kit, "stop.sh"), "\n");
  expect([await answer(["claude"], "n"), await answer(["claude"], "a")]).toEqual([1, 7]);
  appendFileSync(join(kit, "stop.sh"), "\n");
  await launchStandIn(project, ["claude"]);
});

test.for([
  ["is skipped", "!`touch M`\0"],
  ["has a bang at a word's end", "Now!`touch M`"],
])("a skill of the checkout that %s needs approval for what OpenCode would run", async ([, body], { project }) => {
  project.write({ "agentpack.toml": "", ".agents/skills/a/SKILL.md": skill("a", body) });

  const { exitCode, stderr } = await project.run("opencode", {
    env: { AGENTPACK_TRUST: "0", OPENCODE_PATH: "/bin/true" },
  });

  expect([exitCode, stderr]).toEqual([1, expect.stringContaining("skills/a/SKILL.md runs, in OpenCode: touch M")]);
});
