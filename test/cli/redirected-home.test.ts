import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { isRunning } from "../../src/base/processes.ts";
import { skill, writeFiles } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { installStandIns, keepRunning, launchStandIn, readText } from "../rig/stand-in.ts";
import { AGENTPACK } from "../rig/user.ts";

const LOGIN = ".gemini/oauth_creds.json";
const refresh = (token) => `const fs = require("node:fs"), file = process.env.GEMINI_CLI_HOME + "/${LOGIN}";
const before = fs.readFileSync(file, "utf8");
fs.writeFileSync(file + ".tmp", "${token}");
fs.renameSync(file + ".tmp", file);
return before;`;

test.beforeEach(async ({ user, project }) => {
  installStandIns(user, "gemini");
  writeFiles(user.home, { [LOGIN]: "first" });
  project.write({ "lint/SKILL.md": skill("lint") });
  await project.succeed("add", "./lint");
});

test("a refreshed login reaches the real home after a cold launch, a warm one, and a kill", async ({
  project,
  user,
}) => {
  const launch = (token) => launchStandIn(project, ["gemini"], { script: refresh(token) });
  expect((await launch("second")).result).toBe("first");
  // The first launch made folders that its survey had found missing.
  await launch("second");
  expect(await launch("third")).toMatchObject({ wasWarm: true, result: "second" });
  expect(readText(join(user.home, LOGIN))).toBe("third");

  const killed = await keepRunning(project, ["gemini"], { script: refresh("fourth") });
  killed.child.kill("SIGKILL");
  process.kill(killed.pid, "SIGKILL");
  await vi.waitFor(() => expect(isRunning(killed.pid)).toBe(false), { timeout: 20_000 });

  expect((await launch("fifth")).result).toBe("fourth");
  expect(existsSync(killed.env.GEMINI_CLI_HOME)).toBe(false);
});

test("a launch from inside a launched agent mirrors the real home, not the outer mirror", async ({ project, user }) => {
  const inner = `return require("node:fs").readlinkSync(process.env.GEMINI_CLI_HOME + "/${LOGIN}")`;
  const script = `const env = { ...process.env, STAND_IN_SCRIPT: ${JSON.stringify(inner)} };
return JSON.parse(require("node:child_process").execFileSync("node", [${JSON.stringify(AGENTPACK)}, "gemini"], { env, input: "" })).result`;

  expect((await launchStandIn(project, ["gemini"], { script })).result).toBe(join(user.home, LOGIN));
});
