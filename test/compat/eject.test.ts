import { expect } from "vitest";
import { skill } from "../rig/files.ts";
import { publishServer } from "../rig/locked-server.ts";
import { test, upgrade } from "./rig/builds.ts";
import { addPackages, SERVER, snapshot } from "./rig/samples.ts";

const AGENTS = "claude codex opencode copilot gemini grok pi omp cursor agy amp".split(" ");
const SKILL = ".claude/skills/lint/SKILL.md";
const USERS_FILES = {
  ".claude/skills/mine/SKILL.md": skill("mine"),
  ".claude/settings.json": '{\n\t"hooks": { "PreToolUse": [{ "hooks": [] }] }\n}',
  ".mcp.json": '{"mcpServers":{"mine":{"command":"mine"}}}\n',
  ".codex/config.toml": '# Mine\r\n[mcp_servers.mine]\r\ncommand = "mine"\r\n',
  "AGENTS.md": "# Mine",
};

/** The release ejects, and the user upgrades. Gives the files from before the ejection. */
async function ejectThenUpgrade(forge, project) {
  project.write(USERS_FILES);
  await addPackages(forge, project);
  const before = snapshot(project.dir);
  await project.succeed("eject", "--yes", ...AGENTS);
  upgrade(project.user);
  return before;
}

test("--remove takes out all that the release ejected", async ({ forge, project, registry }) => {
  publishServer(registry, SERVER);
  await project.succeed("mcp", "add", "toy", "--no-sync", "--command", "npx", "--args", "-y", "srv");
  const before = await ejectThenUpgrade(forge, project);

  await project.succeed("eject", "--remove");

  expect(snapshot(project.dir)).toEqual(before);
});

test("a second eject takes the release's files for its own, but not an edited one", async ({ forge, project }) => {
  const before = await ejectThenUpgrade(forge, project);
  const ejected = project.read(SKILL);
  const agents = () => Object.keys(JSON.parse(project.read(".agentpack/eject/manifest.json")).agents).sort();

  project.write({ [SKILL]: "Edited" });
  expect(await project.run("eject")).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(SKILL) });
  project.write({ [SKILL]: ejected });

  await project.succeed("eject");
  expect(agents()).toEqual(AGENTS.toSorted());
  expect(project.has(SKILL)).toBe(true);
  await project.succeed("eject", "--check");
  await project.succeed("eject", "--remove");
  expect(snapshot(project.dir)).toEqual(before);
});
