import { constants, copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { executable, listFiles, writeFiles } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { installTalker, launchOnce, startGateway } from "../rig/gateway.ts";

// It logs its calls, and starts what the unit says, with the unit's variables and no others.
const SYSTEMCTL = `#!/usr/bin/env node
const { appendFileSync, readFileSync } = require("node:fs");
const { HOME, REFUSE } = process.env;
const [, verb, unit] = process.argv.slice(2);
if (REFUSE) throw "Failed to connect to bus";
appendFileSync(HOME + "/calls", process.argv.slice(2).join(" ") + "\\n");
if (verb === "start") {
  const text = readFileSync(HOME + "/.config/systemd/user/" + unit, "utf8");
  const words = (key) => [...text.matchAll(new RegExp("^" + key + "=(.*)", "gm"))].flatMap(([, line]) => line.match(/"[^"]*"/g).map(JSON.parse));
  const [program, ...args] = words("ExecStart");
  const env = Object.fromEntries(words("Environment").map((pair) => pair.split("=")));
  require("node:child_process").spawn(program, args, { env, detached: true, stdio: "ignore" }).unref();
}
`;

test.runIf(process.platform === "linux")(
  "the service runs this home's gateway, and uninstalling keeps the data",
  async ({ project, user }) => {
    writeFiles(user.bin, { systemctl: executable(SYSTEMCTL) });
    const unit = join(user.home, ".config/systemd/user/agentpack-gateway.service");

    const refused = await project.run("service", "install", "--listen", "0", { env: { REFUSE: "1" } });
    expect([refused.exitCode, existsSync(unit)]).toEqual([1, false]);
    expect(refused.stderr).toContain("agentpack gateway start");

    try {
      await project.succeed("service", "install", "--listen", "0", { env: { MY_API_KEY: "private" } });
      expect(await project.json("service", "status")).toMatchObject({ installed: true, running: true, file: unit });
      expect(readFileSync(unit, "utf8")).not.toContain("private");
    } finally {
      await project.succeed("service", "uninstall");
    }

    expect(JSON.parse((await project.run("service", "status", "--json")).stdout)).toMatchObject({
      installed: false,
      running: false,
    });
    expect(existsSync(join(user.agentpackHome, "v1/gateway/machine.json"))).toBe(true);
    expect(readFileSync(join(user.home, "calls"), "utf8").match(/(?<=--user )\S+/g)).toEqual([
      "daemon-reload",
      "enable",
      "stop",
      "start",
      "disable",
    ]);
  },
);

test.runIf(process.platform === "linux")(
  "the service, a running gateway and staged files outlast an upgrade of Homebrew's Node",
  async ({ project, user, scratch }) => {
    const [keg, link] = [join(scratch, "Cellar/node/1.0.0"), join(scratch, "opt/node")];
    for (const dir of [join(keg, "bin"), dirname(link)]) mkdirSync(dir, { recursive: true });
    copyFileSync(process.execPath, join(keg, "bin/node"), constants.COPYFILE_FICLONE);
    symlinkSync(keg, link);
    symlinkSync(user.program, join(user.bin, "agentpack"));
    user.node = join(link, "bin/node");
    writeFiles(user.bin, { systemctl: executable(SYSTEMCTL) });
    installTalker(user);
    project.write({ "agentpack.toml": '[mcp.servers.db]\ncommand = "db"\ncwd = "."\n' });
    await project.succeed("trust", "--yes");
    await launchOnce(project);

    try {
      await project.succeed("service", "install", "--listen", "0");
      const unit = readFileSync(join(user.home, ".config/systemd/user/agentpack-gateway.service"), "utf8");
      expect(unit).toContain(`"${user.node}" "${user.bin}/agentpack" "gateway"`);
      const staged = listFiles(user.agentpackHome).filter((file) => file.endsWith(".mcp.json"));
      expect(readFileSync(join(user.agentpackHome, staged[0]), "utf8")).toContain(`"${user.node}"`);

      rmSync(keg, { recursive: true });
      user.node = process.execPath;
      const api = await (await startGateway(project)).setUp();
      await api.view(await api("POST /sessions", { folder: project.dir, agent: "claude" })).see("ready");
      await project.succeed("service", "stop");
      await project.succeed("service", "start");
    } finally {
      user.node = process.execPath;
      await project.succeed("gateway", "stop-agents");
      await project.succeed("service", "uninstall");
    }
  },
);
