import { expect } from "vitest";
import { json, skill } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { installStandIns } from "../rig/stand-in.ts";

test("a strict launch obeys the contract, even one that came after the last launch", async ({ user, project }) => {
  installStandIns(user, "claude");
  const needs = (name) => ({
    "contract.json": json({
      schema_version: 1,
      requirements: [{ id: "it", predicate: "present", selector: { category: "skill", name } }],
    }),
  });
  project.write({ "agentpack.toml": "", ".agents/skills/pdf/SKILL.md": skill("pdf") });
  await project.succeed("lock");
  await project.succeed("--strict-external", "claude");

  project.write(needs("docx"));
  expect(await project.run("--strict-external", "claude")).toMatchObject({
    exitCode: 3,
    stdout: "",
    stderr: expect.stringContaining("the skill `docx` is absent"),
  });
  await project.succeed("claude");
  project.write(needs("pdf"));
  await project.succeed("--strict-external", "claude");
});
