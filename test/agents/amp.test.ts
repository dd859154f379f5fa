import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { expect } from "vitest";
import { json, plugin, skill, writeFiles } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { hookPackage } from "../rig/staged-hooks.ts";
import { readJson } from "../rig/stand-in.ts";
import { start } from "../rig/user.ts";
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

test.runIf(selectedAgents().includes(amp))(
  "the plain amp lists the ejected servers, and its plugin runs a hook",
  async ({ user, project }) => {
    const hook = ["SessionStart", 'cat > "$CLAUDE_PROJECT_DIR/started.json"'];
    writeFiles(join(user.dir, "kit"), hookPackage([hook], { ".mcp.json": json({ db: { command: "db-server" } }) }));
    await project.succeed("add", "../kit", "--no-sync");
    await project.succeed("eject", "amp");
    const plain = (...args) =>
      start(env.AMP_PATH, args, { cwd: project.dir, env: { ...env, HOME: user.home, PATH: user.bin } }).done;

    expect((await plain("mcp", "list")).stdout).toContain("db-server");
    const event = json({ thread: { id: "T-1" } });
    const { stderr } = await plain("plugins", "exec", ".amp/plugins/agentpack.js", "session.start", "--data", event);
    expect(project.has("started.json"), stderr).toBe(true);
    expect(JSON.parse(project.read("started.json"))).toMatchObject({
      hook_event_name: "SessionStart",
      session_id: "T-1",
    });
  },
);
