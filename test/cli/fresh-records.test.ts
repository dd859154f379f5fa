// A command that locks a server must leave behind what the next command, which reads the lock, expects.
import { expect } from "vitest";
import { json, plugin, writeFiles } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { publishServer } from "../rig/locked-server.ts";
import { installStandIns, launchStandIn } from "../rig/stand-in.ts";

const SERVERS = {
  own: { command: "node", args: ["${CLAUDE_PLUGIN_ROOT}/server.js"] },
  locked: { command: "npx", args: ["-y", "srv"] },
};

test("what `add` stages and approves for new servers still holds afterwards", async ({ project, registry, user }) => {
  publishServer(registry, "");
  delete user.env.AGENTPACK_TRUST;
  installStandIns(user, "claude");
  writeFiles(`${project.dir}/kit`, plugin("kit", { ".mcp.json": json({ mcpServers: SERVERS }) }));

  await project.succeed("add", "./kit", "--yes");

  const { stdout } = await project.run("preflight");
  expect(stdout).not.toContain("STAGING_");
  expect(stdout).toContain("0 errors, 0 violations");
  expect((await launchStandIn(project, ["claude"])).stderr).toBe("");
});
