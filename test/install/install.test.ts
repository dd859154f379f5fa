// Installs the working tree with the manual's own commands, on each major of npm. It needs npm's registry, which is why
// `npm test` leaves it out.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, lstatSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, expect } from "vitest";
import { binOf } from "../agents/rig/install.ts";
import { REPOSITORY, scratchDirectory } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { start } from "../rig/user.ts";
import { expectWorkingGateway } from "./gateway.ts";
import { NPMS } from "./npms.ts";

const [FROM_CLONE, IN_WORKFLOW] = ["README.md", "docs/guides/ci.md"].map(installCommandIn);
const shared = scratchDirectory();
const clone = join(shared, "clone");
const tarball = `agentpack-${JSON.parse(readFileSync(join(REPOSITORY, "package.json"), "utf8")).version}.tgz`;
const server = createServer((_request, response) => response.end(readFileSync(join(shared, tarball))));

beforeAll(async () => {
  snapshot(clone);
  await once(server.listen(0, "127.0.0.1"), "listening");
  // By the newest npm, since release.test.ts makes one with the npm of this run.
  const newest = NPMS.at(-1);
  const args = ["scripts/release.mjs", "--out", shared, "--url", "https://acme.example"];
  const env = { ...shellEnv(newest), npm_execpath: join(binOf(newest), "npm") };
  execFileSync(join(binOf(newest), "node"), args, { cwd: REPOSITORY, env, stdio: "pipe" });
});
afterAll(() => {
  server.close();
  rmSync(shared, { recursive: true });
});

test("the guide to installing has the README's command", () => {
  expect(installCommandIn("docs/guides/installing.md")).toBe(FROM_CLONE);
});

// The npms share the clone and the prefix: the first installs the clone's dependencies, and the others upgrade.
test.concurrent("each npm installs from a clone, as the README says", async ({ scratch, newUser }) => {
  for (const npm of NPMS.toReversed()) {
    rmSync(join(clone, "dist"), { recursive: true, force: true });
    await expectInstall(npm, FROM_CLONE, { prefix: join(scratch, "prefix"), user: newUser(npm.id) });
  }
});

test.concurrent.for(NPMS)(
  "$id installs from Git and a release, as the workflow does",
  async (npm, { scratch, newUser }) => {
    const sources = {
      git: `git+file://${clone}#${git(clone, "rev-parse", "HEAD").trim()}`,
      release: `http://127.0.0.1:${server.address().port}/${tarball}`,
    };
    for (const [name, SOURCE] of Object.entries(sources)) {
      await expectInstall(npm, IN_WORKFLOW, { prefix: join(scratch, "prefix"), user: newUser(name), SOURCE });
    }
  },
);

async function expectInstall(npm, command, { prefix, user, SOURCE }) {
  const env = { ...shellEnv(npm), npm_config_prefix: prefix, SOURCE };
  const { exitCode, stderr } = await start("sh", ["-c", command], { cwd: clone, env }).done;
  expect(exitCode, `${npm.id} ${SOURCE ?? ""}\n${stderr}`).toBe(0);

  const installed = join(prefix, "lib", "node_modules", "agentpack");
  expect(lstatSync(installed).isDirectory()).toBe(true);
  expect(existsSync(join(installed, "node_modules", "esbuild"))).toBe(false);
  await expectWorkingCommand(join(prefix, "bin", "agentpack"), user);
  // The next install has to replace this one, not find it good enough.
  writeFileSync(join(installed, "dist", "agentpack.cjs"), "");
}

async function expectWorkingCommand(command, user) {
  const project = user.project();
  cpSync(join(REPOSITORY, "example"), join(project.dir, "kit"), { recursive: true });
  const agentpack = (...args) => start(command, args, { cwd: project.dir, env: user.env }).done;
  const added = await agentpack("add", "./kit");
  expect(added.exitCode, added.stderr).toBe(0);
  const { items } = JSON.parse((await agentpack("status", "--json")).stdout);
  const kinds = items.filter(({ agent }) => agent === "claude").map(({ kind }) => kind);
  expect(new Set(kinds)).toEqual(new Set(["skill", "command", "subagent", "rule", "hook", "mcp"]));
  await expectWorkingGateway(agentpack);
}

function installCommandIn(page) {
  return /npm install -g .*/.exec(readFileSync(join(REPOSITORY, page), "utf8"))[0];
}

/** A repository that holds the working tree as it is now, committed or not, with nothing installed or built. */
function snapshot(dir) {
  const files = git(REPOSITORY, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
  for (const file of files.filter((name) => name && existsSync(join(REPOSITORY, name)))) {
    cpSync(join(REPOSITORY, file), join(dir, file));
  }
  const settings = ["user.name=Acme", "user.email=dev@acme.example", "commit.gpgsign=false"].flatMap((s) => ["-c", s]);
  for (const args of [["init"], ["add", "--all"], [...settings, "commit", "--no-verify", "-m", "Snapshot"]]) {
    git(dir, ...args);
  }
}

function git(cwd, ...args) {
  return execFileSync("git", args, { cwd, encoding: "utf8", stdio: "pipe" });
}

/** As in the shell of a user of this npm: without what the `npm run` above this test says about itself. */
function shellEnv(npm) {
  const ofThisRun = /^npm_(package_|lifecycle_|command$|(node_)?execpath$|config_((local_|global_)?prefix|node_gyp)$)/;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !ofThisRun.test(name)));
  const folders = env.PATH.split(":").filter((dir) => !dir.endsWith("/node_modules/.bin"));
  return { ...env, PATH: [binOf(npm), ...folders].join(":") };
}
