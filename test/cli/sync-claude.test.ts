import { readFileSync, readlinkSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { link, listFiles, REPOSITORY, skill, skillFiles, writeFiles } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";

test("skills are copied across, the newer side wins, and the loser is saved", async ({ project }) => {
  project.write({
    ...skillFiles(".claude/skills", { left: "left", both: "old", same: "same", tie: "a" }),
    ".claude/skills/both/gone.md": "old",
    ".claude/skills/linked": link("../../.agents/skills/linked"),
    ...skillFiles(".agents/skills", { right: "right", both: "new", same: "same", tie: "b", linked: "linked" }),
  });
  for (const file of [
    ".claude/skills/both/SKILL.md",
    ".claude/skills/both/gone.md",
    ".claude/skills/tie/SKILL.md",
    ".agents/skills/tie/SKILL.md",
  ]) {
    utimesSync(join(project.dir, file), 1000, 1000);
  }
  const before = listFiles(project.dir);
  const tie = "skip tie: the two differ, and neither is newer\n";
  expect((await project.succeed("extra", "sync-claude", "--dry-run")).stdout).toBe(
    "replace .claude/skills/both with .agents/skills/both\n" +
      "copy .claude/skills/left to .agents/skills/left\n" +
      `copy .agents/skills/right to .claude/skills/right\n${tie}`,
  );
  expect(listFiles(project.dir)).toEqual(before);

  const [, backup] = /the old one is at (.*)/.exec((await project.succeed("extra", "sync-claude")).stdout);
  expect(readFileSync(join(backup, "gone.md"), "utf8")).toBe("old");
  expect(project.read(".claude/skills/both/SKILL.md")).toBe("new");
  expect((await project.succeed("extra", "sync-claude")).stdout).toBe(tie);
});

test("ejected skills are left out, and a link out of the workspace is refused", async ({ user, project }) => {
  await project.succeed("add", writeFiles(join(user.dir, "lint"), { "SKILL.md": skill("lint") }));
  await project.succeed("eject", "claude");
  expect(project.has(".claude/skills/lint")).toBe(true);
  expect((await project.succeed("extra", "sync-claude")).stdout).toBe("");

  project.write({ ".agents": link(user.home) });
  expect((await project.run("extra", "sync-claude")).stderr).toContain("leads out of the project");
});

test("a link in a skill is kept, or copied on a (simulated) disk without links", async ({ user, project }) => {
  const env = { NODE_OPTIONS: `--require "${join(REPOSITORY, "test", "rig", "no-links.cjs")}"` };
  const sync = () => project.run("extra", "sync-claude", { env });
  const copy = join(project.dir, ".agents/skills/a");
  project.write({ "notes/style.md": "old", ".claude/skills/a/SKILL.md": "a" });
  project.write({ ".claude/skills/a/notes": link("../../../notes") });
  for (const file of ["notes/style.md", ".claude/skills/a/SKILL.md"]) utimesSync(join(project.dir, file), 1000, 1000);
  await project.succeed("extra", "sync-claude");
  expect(readlinkSync(join(copy, "notes"))).toBe("../../../notes");
  rmSync(copy, { recursive: true });

  await sync();
  expect(await sync()).toMatchObject({ exitCode: 0, stdout: "" });
  project.write({ "notes/style.md": "new" });
  await sync();
  expect(readFileSync(join(copy, "notes/style.md"), "utf8")).toBe("new");

  project.write({ ".claude/skills/b/SKILL.md": "b", ".claude/skills/b/own": link(writeFiles(user.home, { a: "" })) });
  expect(await sync()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("cannot be made again") });
  expect(project.has(".agents/skills/b")).toBe(false);
});
