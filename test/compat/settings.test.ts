import { join } from "node:path";
import { expect } from "vitest";
import { json } from "../rig/files.ts";
import { readJson } from "../rig/stand-in.ts";
import { test, upgrade } from "./rig/builds.ts";

const template = (enabledPlugins) => ({ ".agents/settings/claude/settings.json": json({ enabledPlugins }) });

test("an entry that the release took from a template is removed unasked", async ({ project, user }) => {
  project.write({ "agentpack.toml": "", ...template({ "deploy@team": true, "lint@team": true }) });
  await project.succeed("install", "claude", "--no-fetch", "--yes");

  upgrade(user);
  project.write(template({ "lint@team": true }));
  // Without the release's receipt, the entry would count as the user's own and this would need --yes.
  await project.succeed("install", "claude", "--no-fetch");

  expect(readJson(join(user.home, ".claude/settings.json")).enabledPlugins).toEqual({ "lint@team": true });
});
