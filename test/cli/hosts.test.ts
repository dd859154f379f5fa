import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { test } from "../rig/fixtures.ts";
import { startForge } from "../rig/forge.ts";
import { AGENTPACK, start } from "../rig/user.ts";

const skill = (text) => ({ "SKILL.md": `---\nname: kit\ndescription: ${text}\n---\n${text}\n` });

test("a self-hosted package reaches a teammate, updates from its host and works offline", async ({
  scratch,
  forge,
  project,
  newUser,
  onTestFinished,
}) => {
  const host = await startForge(join(scratch, "host"));
  onTestFinished(() => host.close());
  const repo = host.repo("team/kit").commit(skill("First"));
  const url = `${host.url}/team/kit.git`;
  await project.succeed("add", url);
  const lock = project.read("pack.lock");

  repo.commit(skill("Second"));
  const teammate = newUser("teammate").project();
  teammate.write({ "agentpack.toml": project.read("agentpack.toml"), "pack.lock": lock });
  await teammate.succeed("sync");
  expect(teammate.read("pack.lock")).toBe(lock);

  await teammate.succeed("update");
  expect(teammate.read("pack.lock")).toContain(`url = '${url}'`);
  expect(teammate.read("pack.lock")).toContain(repo.head);
  expect(forge.requests).toEqual([]);

  await host.close();
  await teammate.succeed("sync");
  expect(await teammate.run("update")).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("cannot reach") });
});

test("a submodule's skill and an export-ignored script are delivered, and no clone is left", async ({
  forge,
  project,
  user,
}) => {
  const commit = forge.repo("acme/borrowed").commit(skill("Borrowed")).head;
  forge.repo("acme/kit").commit({
    ".claude-plugin/plugin.json": '{"name": "kit"}',
    ".gitattributes": ".* export-ignore\nscripts export-ignore",
    ".gitmodules": '[submodule "b"]\npath = skills/kit\nurl = ../borrowed.git',
    "skills/kit": { commit },
    "scripts/go.sh": "#!",
  });
  // In a process of its own, since a clone goes when that ends.
  const { stderr, exitCode } = await project.start(["add", "acme/kit"]).done;

  expect([exitCode, stderr]).toEqual([0, expect.not.stringContaining("warning")]);
  expect(project.read("pack.lock")).toMatch(/lockfile_version = 6[\s\S]*sha256-tree-clone-sub-v1/);
  const files = readdirSync(user.agentpackHome, { recursive: true });
  const staged = files.filter((path) => !path.startsWith("cache"));
  for (const name of ["skills/kit/SKILL.md", "scripts/go.sh"])
    expect(staged).toContainEqual(expect.stringContaining(name));
  expect(files.filter((path) => path.startsWith("cache/v1/tmp/"))).toEqual([]);
});

test("a write that fails halfway leaves nothing in the cache", async ({ forge, project, user }) => {
  forge.repo("acme/kit").commit({ ...skill("Big"), big: "x".repeat(500_000) });
  const args = ["-c", 'ulimit -f 100; exec node "$0" add acme/kit', AGENTPACK];
  const result = await start("sh", args, { cwd: project.dir, env: user.env }).done;
  expect(result).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("larger than the system allows") });
  const cached = readdirSync(join(user.agentpackHome, "cache", "v1"), { recursive: true });
  expect(cached.filter((path) => /^(trees|tmp|keys)./.test(path))).toEqual([]);
});
