import { join } from "node:path";
import { expect } from "vitest";
import { link, listFiles, REPOSITORY, skill } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { installStandIns, readText } from "../rig/stand-in.ts";

test("agents start on a (simulated) disk without links", async ({ forge, user, project }) => {
  forge.repo("acme/kit").commit({
    "skills/lint/SKILL.md": skill("lint"),
    "skills/lint/notes": link("../../notes"),
    "notes/style.md": "Be brief.",
  });
  installStandIns(user, "codex", "gemini");
  user.env.NODE_OPTIONS = `--require "${join(REPOSITORY, "test", "rig", "no-links.cjs")}"`;

  for (const line of ["add acme/kit", "codex", "gemini", "sync --verify-only"])
    await project.succeed(...line.split(" "));

  const codex = join(user.home, ".codex");
  const copies = listFiles(codex).filter((file) => file.endsWith("lint/notes/style.md"));
  expect(copies.map((file) => readText(join(codex, file)))).toEqual(["Be brief."]);
});
