import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { expect } from "vitest";
import { json, plugin, skill, writeFiles } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { readJson } from "../rig/stand-in.ts";
import { amp } from "./rig/drivers/amp.ts";
import { selectedAgents } from "./rig/drivers/index.ts";
import { binOf } from "./rig/install.ts";

const SETTINGS = ".config/amp/settings.json";
const env = { AMP_PATH: join(binOf(amp), amp.executable), AMP_SKIP_UPDATE_CHECK: "1" };

test.runIf(selectedAgents().includes(amp))(
  "amp lists our servers beside the user's, and saves to the user's settings",
  async ({ user, project }) => {
    if (process.platform === "linux") expect(Object.keys(networkInterfaces())).toEqual(["lo"]);
    const own = { mine: { command: "own-server" } };
    const servers = {
      mine: { command: "packaged-server" },
      direct: { command: "db", env: { KEY: "${TOKEN}" } },
      wrapped: { command: "db", env: { KEY: "${TOKEN:-spare}" } },
    };
    writeFiles(user.home, { [SETTINGS]: json({ "amp.mcpServers": own }) });
    writeFiles(
      join(user.dir, "kit"),
      plugin("kit", { "skills/lint/SKILL.md": skill("lint"), ".mcp.json": json(servers) }),
    );
    await project.succeed("add", "../kit", "--no-sync");

    const { stdout } = await project.succeed("amp", "--yolo", "mcp", "list", { env });
    expect(stdout).toMatch(/own-server/);
    expect(stdout).toMatch(/direct[\s\S]*wrapped/);
    expect(stdout).not.toMatch(/packaged-server/);

    await project.succeed("amp", "mcp", "add", "added", "--", "added-server", { env });
    expect(readJson(join(user.home, SETTINGS))).toEqual({
      "amp.mcpServers": {
        mine: expect.objectContaining(own.mine),
        added: expect.objectContaining({ command: "added-server" }),
      },
    });
  },
);
