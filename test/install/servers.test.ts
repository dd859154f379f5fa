// What agentpack asks of the user's npm for a locked server, on each major of npm. The registry is on loopback.
import { join } from "node:path";
import { parse } from "smol-toml";
import { describe, expect } from "vitest";
import { treeDigest } from "../../src/model/lock/server-record.ts";
import { json, REPOSITORY, writeFiles } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { installedModules, serverManifest } from "../rig/locked-server.ts";
import { start } from "../rig/user.ts";
import { EARLIER_NPM_11, NPMS, useNpm } from "./npms.ts";

const RUNNER = join(REPOSITORY, "dist", "runtime", "mcp-exec.cjs");
const SERVER = { name: "srv", bin: "cli.js", files: { "cli.js": "" } };
const BUILDS = {
  files: { "index.js": 'module.exports = "unbuilt"' },
  scripts: { postinstall: `echo "module.exports = 'built'" > index.js` },
};
const recordOf = (project) => parse(project.read("pack.lock")).mcp_servers[0];

describe.concurrent.each([...NPMS, EARLIER_NPM_11])("$id", (npm) => {
  /** Locks a server whose three dependencies have a script: a plain one, an alias, and one that is named by address. */
  async function lockBuildingServer({ project, registry, user }) {
    useNpm(user, npm);
    user.env.NPM_CONFIG_ALLOW_SCRIPTS = "other";
    registry.publish({ name: "plain", ...BUILDS });
    registry.publish({ name: "@acme/real", ...BUILDS });
    // npm hashes a tarball from an address only as it caches it.
    registry.cacheControl = "no-cache";
    const { tarball } = registry.publish({ name: "far", ...BUILDS });
    registry.publish({
      ...SERVER,
      dependencies: { plain: "1", alias: "npm:@acme/real@1", far: tarball },
      files: { "cli.js": 'console.log(require("plain"), require("alias"), require("far"))' },
    });
    project.write(serverManifest());
    await project.succeed("lock", { env: { npm_config_allow_remote: "all", npm_config_strict_allow_scripts: "true" } });
    const { package: name, version, bin, tree, tree_digest } = recordOf(project);
    return { server: "toy", package: name, version, bin, tree, tree_digest };
  }

  test.skipIf(npm === EARLIER_NPM_11)(
    "runs install scripts only for an allowed server, whatever npm's own settings allow",
    async ({ project, registry, user }) => {
      const spec = await lockBuildingServer({ project, registry, user });
      const exec = async (install_scripts, npmrc) => {
        project.write({ "spec.json": json({ ...spec, install_scripts }) });
        writeFiles(user.home, { ".npmrc": npmrc });
        return project.succeed("mcp-exec", "--spec", "spec.json");
      };

      expect(await exec(true, "ignore-scripts=true\nallow-scripts=other")).toMatchObject({
        stdout: "built built built\n",
      });
      expect(await exec(false, "dangerously-allow-all-scripts=true")).toMatchObject({
        stdout: "unbuilt unbuilt unbuilt\n",
      });
    },
  );

  test("installs and builds a young tree where there is no agentpack", async ({ project, registry, user }) => {
    const spec = await lockBuildingServer({ project, registry, user });
    project.write({ "run/toy.json": json({ ...spec, install_scripts: true }) });
    writeFiles(user.home, { ".npmrc": npm.id === "npm 10" ? "before=2020-01-01" : "min-release-age=7" });

    const result = await start(user.node, [RUNNER, "--spec", "run/toy.json"], { cwd: project.dir, env: user.env }).done;

    expect(result).toMatchObject({ stdout: "built built built\n", stderr: "" });
  });

  test("chooses the version under a release age, for lock, outdated and update alike", async ({
    project,
    registry,
    user,
  }) => {
    useNpm(user, npm);
    // npm 10 knows only `before`.
    const olderThan = (days) =>
      npm.id === "npm 10"
        ? `before=${new Date(Date.now() - days * 86_400_000).toISOString()}`
        : `min-release-age=${days}`;
    for (const [version, daysOld] of [
      ["1.0.0", 30],
      ["1.1.0", 5],
      ["1.2.0", 1],
    ]) {
      registry.publish({ ...SERVER, version, daysOld });
    }
    project.write(serverManifest());
    writeFiles(user.home, { ".npmrc": olderThan(7) });

    await project.succeed("lock");
    expect(recordOf(project)).toMatchObject({ version: "1.0.0", tree: [{ version: "1.0.0" }] });
    await project.succeed("outdated");

    project.write({ ".npmrc": olderThan(3) });
    const outdated = await project.run("outdated", "--json");
    expect([outdated.exitCode, outdated.stdout.match(/1\.[12]\.0/g)]).toEqual([1, ["1.1.0", "1.1.0"]]);
    await project.succeed("update", "--no-sync");
    expect(recordOf(project)).toMatchObject({ version: "1.1.0", tree: [{ version: "1.1.0" }] });

    project.write(serverManifest({ args: ["-y", "srv@1.2.0"] }));
    expect(await project.run("lock")).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("npm finds no `srv@1.2.0` that is old enough"),
    });
  });
});

describe.concurrent("npm 12", () => {
  test.beforeEach(({ user, registry: _ }) => void useNpm(user, NPMS.at(-1)));

  test("exempts the packages that the project's .npmrc lists from the release age", async ({ project, registry }) => {
    registry.publish(SERVER);
    project.write({ ...serverManifest(), ".npmrc": "min-release-age=7\n" });
    expect((await project.run("lock")).stderr).toContain("npm finds no `srv@latest` that is old enough");

    project.write({ ".npmrc": "min-release-age=7\nmin-release-age-exclude[]=other\nmin-release-age-exclude[]=s*\n" });
    await project.succeed("lock");
    expect(recordOf(project).tree).toHaveLength(1);
  });

  test("fails if npm would block a script, and records no tree", async ({ project, registry, user }) => {
    registry.publish({ name: "dep", ...BUILDS });
    registry.publish({ ...SERVER, dependencies: { dep: "1" } });
    project.write(serverManifest());
    await project.succeed("lock");
    // In this tarball the dependency comes from Git, so npm does not take `dep` for the package that is allowed.
    const { integrity } = registry.republish({ name: "srv", ...SERVER, dependencies: { dep: "github:acme/dep" } });
    const { bin, tree } = recordOf(project);
    tree[1].integrity = integrity;
    const spec = { server: "toy", package: "srv", version: "1.0.0", bin, tree, tree_digest: treeDigest(tree) };
    project.write({ "spec.json": json({ ...spec, install_scripts: true }) });

    const result = await project.run("mcp-exec", "--spec", "spec.json");

    expect(result).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("ESTRICTALLOWSCRIPTS") });
    expect(() => installedModules(user)).toThrow("Expected one tree");
  });
});
