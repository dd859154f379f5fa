import { expect } from "vitest";
import { skill } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";

test("`install` without an agent syncs, and --frozen and --dry-run leave the lock alone", async ({ project }) => {
  project.write({ "agentpack.toml": "", ".agents/skills/pdf/SKILL.md": skill("pdf") });
  await project.succeed("lock");
  const lock = project.read("pack.lock");
  project.write({ "agentpack.toml": '[dependencies]\nnotes = { path = "notes" }\n', "notes/SKILL.md": skill("notes") });

  expect(await project.run("install", "--frozen")).toEqual(await project.run("sync", "--frozen"));
  expect((await project.succeed("install", "--dry-run")).stdout).toContain("would stage");
  expect(project.read("pack.lock")).toBe(lock);

  expect((await project.succeed("install")).stderr).toContain("Staged");
  await project.succeed("sync", "--verify-only");
});

test.for([
  ["--check", "--check needs an agent"],
  ["--no-fetch", "--no-fetch needs an agent"],
  ["claude --frozen", "--frozen cannot be used with an agent"],
  ["acme/kit", "run `agentpack add acme/kit`"],
  ["https://me:secret@git.example/kit.git", "run `agentpack add <package>`"],
])("`install %s` is a usage error", async ([line, message], { project }) => {
  expect(await project.run("install", ...line.split(" "))).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(message),
  });
});

test("--help leads with the everyday commands, then the agents", async ({ project }) => {
  const { stdout } = await project.succeed("--help");
  expect(stdout.match(/^\S.*:$/gm).slice(0, 2)).toEqual(["Everyday commands:", "Agents:"]);
});
