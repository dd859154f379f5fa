import { expect } from "vitest";
import { skill } from "../rig/files.ts";
import { test, upgrade } from "./rig/builds.ts";
import { addPackages } from "./rig/samples.ts";

/** What users type to call each item in Claude Code and Codex. */
async function names(project) {
  const { items } = await project.json("status");
  return items
    .filter(({ agent, kind }) => /^(claude|codex)$/.test(agent) && /^(skill|command|subagent)$/.test(kind))
    .map(({ agent, kind, name, delivered_as }) => `${agent} ${kind} ${name}: ${delivered_as}`)
    .sort();
}

test("a manifest that the release wrote keeps its names, also when it is edited", async ({ forge, project, user }) => {
  await project.succeed("init");
  await addPackages(forge, project);
  const before = await names(project);
  expect(before).toEqual(
    expect.arrayContaining([
      expect.stringMatching(/^claude skill lint: .*agentpack:lint$/),
      expect.stringMatching(/^codex skill lint: .*agentpack:lint$/),
    ]),
  );

  upgrade(user);

  expect(await names(project)).toEqual(before);
  forge.repo("acme/later").commit({ "SKILL.md": skill("later") });
  await project.succeed("add", "acme/later", "--no-sync");
  const added = before.filter((row) => row.includes(" skill lint: ")).map((row) => row.replaceAll("lint", "later"));
  expect(await names(project)).toEqual([...before, ...added].sort());
});
