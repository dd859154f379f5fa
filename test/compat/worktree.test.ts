import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { commitProject } from "../rig/worktree.ts";
import { test, upgrade } from "./rig/builds.ts";
import { snapshot, WORKTREE_SPEC } from "./rig/samples.ts";

const [[SPEC, TEXT]] = Object.entries(WORKTREE_SPEC);
const USERS_FILES = {
  "agentpack.toml": '[worktree]\ntargets = ["cursor", "codex", "claude", "openhands", "amp", "copilot"]\n',
  ".claude/settings.json": '{\n  "model": "opus"\n}\n',
};
const WRITTEN = ".cursor/worktrees.json";

test.beforeEach(async ({ project }) => {
  project.write({ ...USERS_FILES, ...WORKTREE_SPEC });
  await project.succeed("worktree", "sync");
});

test("a sync replaces the release's files, but not an edited one", async ({ project, user }) => {
  upgrade(user);
  const written = project.read(WRITTEN);
  // Only the record can tell that a file which no longer fits the spec was generated.
  project.write({
    [SPEC]: TEXT.replaceAll("touch ", "touch new-").replace("5173", "5174").replace("sleep 1", "sleep 2"),
  });

  project.write({ [WRITTEN]: written.replace("set-up", "mine") });
  expect(await project.run("worktree", "sync")).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(WRITTEN),
  });
  project.write({ [WRITTEN]: written });

  await project.succeed("worktree", "sync");
  expect(project.read(WRITTEN)).toContain("new-set-up");
  await project.succeed("worktree", "sync", "--check");
});

test("a sync without the spec removes all that the release wrote", async ({ project, user }) => {
  upgrade(user);
  rmSync(join(project.dir, SPEC));

  await project.succeed("worktree", "sync");

  expect(snapshot(project.dir)).toEqual(USERS_FILES);
});

test("a worktree stays set up, and its commands stay approved", async ({ project, user }) => {
  const worktree = commitProject(project).add("feature");
  await project.succeed("worktree", "setup", worktree, "--yes");
  rmSync(join(worktree, "set-up"));

  upgrade(user);

  await project.succeed("worktree", "setup", worktree, "--once");
  await project.succeed("worktree", "cleanup", worktree);
  expect(["set-up", "cleaned-up"].filter((file) => existsSync(join(worktree, file)))).toEqual(["cleaned-up"]);
});
