// A package's own npm dependencies, from its lockfile to a hook that loads them.
import { existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { json, plugin, skill, writeFiles } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { installedModules } from "../rig/locked-server.ts";
import { startRegistry } from "../rig/registry.ts";
import { hookPackage, runStagedHook } from "../rig/staged-hooks.ts";
import { installStandIns, keepRunning, launchStandIn, readJson } from "../rig/stand-in.ts";
import { NO_REGISTRY } from "../rig/user.ts";

const HOOK = hookPackage([["SessionStart", 'node "${CLAUDE_PLUGIN_ROOT}/hooks/start.mjs"']], {
  "hooks/start.mjs": 'import word from "lib"; console.log(JSON.stringify({ systemMessage: word }));',
});

/** Publishes `lib`, which needs `dep` under an alias, and writes the folder `kit` with a lockfile for them. */
function writeKit(project, registry, files = HOOK, { host = registry.url, ...fields } = {}) {
  const dep = registry.publish({ name: "dep", files: { "index.js": 'module.exports = "locked"' } });
  const scripts = { postinstall: `echo "module.exports = 'built'" > index.js` };
  const lib = registry.publish({ name: "lib", scripts, files: { "index.js": 'module.exports = require("alias")' } });
  const entry = (name, { integrity }) => ({
    name,
    version: "1.0.0",
    integrity,
    resolved: `${host}/${name}/-/${name}-1.0.0.tgz`,
  });
  const manifest = { dependencies: { lib: "^1.0.0" }, devDependencies: { tool: "1" } };
  const packages = {
    "": manifest,
    "node_modules/lib": { ...entry("lib", lib), dependencies: { alias: "npm:dep@1" }, ...fields },
    "node_modules/alias": entry("dep", dep),
    "node_modules/tool": { ...entry("tool", dep), dev: true },
  };
  const lock = { "package.json": json(manifest), "package-lock.json": json({ lockfileVersion: 3, packages }) };
  writeFiles(join(project.dir, "kit"), { ...files, ...lock });
}

/** Runs the hook that a launch of Claude Code was given. */
async function hookSays({ flag }, scratch) {
  const root = flag("--plugin-dir");
  const [{ hooks }] = readJson(join(root, "hooks/hooks.json")).hooks.SessionStart;
  const payload = { hook_event_name: "SessionStart", source: "startup" };
  return (await runStagedHook(hooks[0].command, payload, scratch, { CLAUDE_PLUGIN_ROOT: root })).systemMessage;
}

test.beforeEach(({ user }) => installStandIns(user, "claude"));

test("a hook loads them, from the user's registry and without their scripts", async ({
  project,
  registry,
  scratch,
}) => {
  const named = await startRegistry();
  writeKit(project, registry, HOOK, { host: named.url });

  const { stderr } = await project.succeed("add", "./kit").finally(named.close);

  expect(stderr).toContain("kit: the install scripts of lib were not run");
  expect(registry.downloads().sort()).toEqual(["/dep/-/dep-1.0.0.tgz", "/lib/-/lib-1.0.0.tgz"]);
  expect(named.requests).toEqual([]);
  await project.succeed("sync", "--verify-only");
  expect((await project.succeed("preflight")).stdout).not.toContain("STAGING_");
  const launched = await launchStandIn(project, ["claude"]);
  expect(launched.stderr).toBe("");
  expect(await hookSays(launched, scratch)).toBe("locked");
  expect((await launchStandIn(project, ["claude"])).wasWarm).toBe(true);
});

test("a launch restores a removed or edited install, offline", async ({ project, registry, user, scratch }) => {
  writeKit(project, registry);
  await project.succeed("add", "./kit");
  await launchStandIn(project, ["claude"]);
  await registry.close();
  const modules = installedModules(user);

  for (const spoil of [
    () => rmSync(dirname(modules), { recursive: true }),
    () => writeFileSync(join(modules, "alias/index.js"), 'module.exports = "edited"'),
  ]) {
    spoil();
    expect(await hookSays(await launchStandIn(project, ["claude"]), scratch)).toBe("locked");
    expect((await launchStandIn(project, ["claude"])).wasWarm).toBe(true);
  }
});

test("an unreachable registry is a warning, and each launch tries again", async ({ project, registry, scratch }) => {
  writeKit(project, registry);
  const offline = { env: NO_REGISTRY };
  const warning = "warning: the npm dependencies of `kit` are not installed: ";

  expect((await project.succeed("add", "./kit", offline)).stderr).toContain(warning);
  expect((await launchStandIn(project, ["claude"], offline)).stderr).toContain(warning);

  expect(await hookSays(await launchStandIn(project, ["claude"]), scratch)).toBe("locked");
  expect((await launchStandIn(project, ["claude"])).wasWarm).toBe(true);
});

test("other bytes than the lockfile's are never installed", async ({ project, registry, user }) => {
  writeKit(project, registry);
  registry.republish({ name: "dep", files: { "index.js": 'module.exports = "other"' } });
  await project.succeed("add", "./kit", "--no-sync");

  const { exitCode, stderr } = await project.run("sync");

  expect(exitCode).toBe(1);
  expect(stderr).toContain("from the registry does not match the package-lock.json of the package `kit`");
  expect(readdirSync(join(user.agentpackHome, "cache/v1/npm/trees"))).toEqual([]);
});

test("a library for another platform costs only the install", async ({ project, registry }) => {
  writeKit(project, registry, HOOK, { os: [`!${process.platform}`] });
  expect((await project.succeed("add", "./kit")).stderr).toContain("the package `kit` needs lib, which does not run");

  const { items } = await project.json("status", "--agent", "claude");
  expect(items.find(({ kind }) => kind === "library")).toMatchObject({ outcome: "degraded" });
});

test("only a package with code to run gets them", async ({ project, registry }) => {
  writeKit(project, registry, plugin("kit", { "skills/a/SKILL.md": skill("a"), "tools/release.js": "" }));
  await project.succeed("add", "./kit");
  expect(registry.downloads()).toEqual([]);

  project.write({ "kit/skills/a/run.js": "" });
  await project.succeed("sync");
  expect(registry.downloads()).toHaveLength(2);
});

test("gc keeps them for a lock and for a running agent, and no longer", async ({
  project,
  registry,
  user,
  scratch,
}) => {
  writeKit(project, registry);
  await project.succeed("add", "./kit");
  const modules = installedModules(user);
  const manifest = project.read("agentpack.toml");

  project.write({ "agentpack.toml": '[dependencies]\nkit = { path = "kit" }\n[modes.default]\nbase = "none"\n' });
  await project.succeed("sync");
  await project.succeed("gc");
  expect(existsSync(modules)).toBe(true);

  project.write({ "agentpack.toml": manifest });
  const running = await keepRunning(project, ["claude"]);
  try {
    await project.succeed("remove", "kit");
    await project.succeed("gc");
    expect(await hookSays(running, scratch)).toBe("locked");
  } finally {
    await running.stop();
  }

  await project.succeed("sync");
  await project.succeed("gc");
  expect(existsSync(modules)).toBe(false);
  expect(readdirSync(join(user.agentpackHome, "cache/v1/npm/tarballs"))).toEqual([]);
});
