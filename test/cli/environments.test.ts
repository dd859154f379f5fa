import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { json, listFiles, skill, writeFiles } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { installStandIns, launchStandIn } from "../rig/stand-in.ts";

const failure = (text, exitCode = 1) => ({ exitCode, stderr: expect.stringContaining(text) });
const server = (name) => `[mcp.servers.${name}]\ncommand = "node"\nargs = ["./server.js"]\n`;
const environmentDir = (user, name) => join(user.agentpackHome, "environments", name);
const defineEnvironment = (user, name) => writeFiles(environmentDir(user, name), { "agentpack.toml": server(name) });

test("flags, then the binding, then the nearest manifest choose the definition", async ({ user, project }) => {
  const [, other] = ["bound", "other"].map((name) => defineEnvironment(user, name));
  project.write({ "agentpack.toml": server("own"), "src/a.txt": "" });
  const chosen = async (...flags) =>
    JSON.parse((await project.succeed("mcp", "list", "--json", ...flags, { cwd: "src" })).stdout).servers[0].name;
  expect(await chosen()).toBe("own");

  await project.succeed("env", "bind", "Bound", { cwd: "src" });
  const choices = [
    [],
    ["--project-root", ".."],
    ["--env", "other", "--project-root", ".."],
    ["--definition-root", other],
  ];
  expect(await Promise.all(choices.map((flags) => chosen(...flags)))).toEqual(["bound", "own", "other", "other"]);
  expect((await project.succeed("env", "status")).stdout).toBe(
    `workspace\t${project.dir}\nagentpack_home\t${user.agentpackHome}\nenvironment\tbound\ndefinition_root\t${environmentDir(user, "bound")}\n`,
  );

  rmSync(environmentDir(user, "bound"), { recursive: true });
  expect(await project.run("list")).toMatchObject(failure("uses that environment"));
  expect(await project.run("add", "./src", "--env", "./src")).toMatchObject(failure("no agentpack.toml or pack.lock"));
  expect((await project.succeed("env", "list")).stdout).toBe(`other\t${other}\n`);
  await project.succeed("env", "unuse");
  expect(await chosen()).toBe("own");
});

test("a launch follows the binding at once, with servers at the root and the agent in place", async ({
  user,
  project,
}) => {
  installStandIns(user, "claude");
  const [first, second] = ["first", "second"].map((name) => defineEnvironment(user, name));
  project.write({ "agentpack.toml": server("own"), "src/a.txt": "" });
  const launch = () => launchStandIn(project, ["claude"], { cwd: "src" });
  await launch();

  for (const [words, root] of [
    [["use", "first"], first],
    [["use", "second"], second],
    [["unuse"], project.dir],
  ]) {
    expect((await launch()).wasWarm).toBe(true);
    await project.succeed("env", ...words);
    const seen = await launch();
    expect(seen).toMatchObject({ cwd: join(project.dir, "src"), env: { AGENTPACK_PROJECT_DIR: project.dir } });
    expect(stagedText(seen)).toContain(`"${root}"`);
  }
});

test("a workspace's own servers run, and stay out of a shared lock", async ({ user, project }) => {
  installStandIns(user, "claude");
  await project.succeed("env", "init", "team");
  project.write({ ".agents/mcp.json": json({ mcpServers: { mine: { command: "mine" } } }) });
  await project.succeed("--env", "team", "mcp", "add", "ours", "--command", "ours", "--env", "A=1", "--no-sync");
  await project.succeed("lock", "--env=team");

  const read = (name) => readFileSync(join(environmentDir(user, "team"), name), "utf8");
  expect(read("agentpack.toml")).toContain('A = "1"');
  expect(read("pack.lock").match(/mine|ours/g)).not.toContain("mine");
  expect((await project.succeed("mcp", "list", "--env=team")).stdout).toMatch(/mine .*declare it in the environment/);
  const seen = await launchStandIn(user.project("elsewhere"), ["claude", "--env", "team", "--workspace", project.dir]);
  expect(stagedText(seen)).toMatch(/"mine"/);
  expect(listFiles(project.dir)).toEqual([".agents/mcp.json"]);
});

test("an agent's own --env never selects a warm launch", async ({ user, project }) => {
  installStandIns(user, "codex");
  defineEnvironment(user, "team");
  await launchStandIn(project, ["--env", "team", "codex"]);
  expect(await project.run("codex", "--env", "team")).toMatchObject(failure("there is no agentpack.toml"));
  expect((await launchStandIn(project, ["--env", "team", "codex", "--env", "x"])).args.slice(-2)).toEqual([
    "--env",
    "x",
  ]);
});

test("--strict-external refuses whatever would write into the workspace", async ({ user, project }) => {
  installStandIns(user, "claude", "agy");
  writeFiles(environmentDir(user, "team"), {
    "agentpack.toml": '[dependencies]\nlint = { path = "lint" }\n',
    "lint/SKILL.md": skill("lint"),
  });
  const strict = ["--env", "team", "--strict-external"];
  const refused = [
    [...strict, "agy"],
    [...strict, "eject"],
    [...strict, "extra", "sync-claude"],
  ];
  for (const words of [
    ...refused,
    ["--strict-external", "init"],
    ["--strict-external", "mcp", "add", "a", "--command", "a"],
  ]) {
    expect(await project.run(...words)).toMatchObject(failure("--strict-external forbids"));
  }
  expect(existsSync(join(environmentDir(user, "team"), "pack.lock"))).toBe(false);
  await launchStandIn(project, [...strict, "claude"]);
  expect(readdirSync(project.dir)).toEqual([]);
});

test("`env init --from` makes folders absolute, and needs an empty place and sound files", async ({
  user,
  project,
}) => {
  project.write({
    "agentpack.toml": '[dependencies]\nlint = { path = "lint" } # ours\n',
    "lint/SKILL.md": skill("lint"),
  });
  await project.succeed("lock");
  const copy = user.project("copy");
  await copy.succeed("env", "init", "--dir", ".", "--from", project.dir);
  expect(copy.read("agentpack.toml")).toBe(`[dependencies]\nlint = { path = "${project.dir}/lint" } # ours\n`);
  await copy.succeed("env", "restore");

  expect(await project.run("env", "init", "--dir", copy.dir)).toMatchObject(failure("already exists"));
  expect(await project.run("env", "init")).toMatchObject(failure("needs a name", 2));
  project.write({ "contract.json": "{" });
  expect(await project.run("env", "init", "bad", "--from", ".")).toMatchObject(failure("contract.json"));
  expect(existsSync(environmentDir(user, "bad"))).toBe(false);
});

test("a bundle moves a set-up to another home, where only what is locked is fetched", async ({
  forge,
  project,
  newUser,
}) => {
  const repo = forge.repo("acme/lint");
  await repo.commit({ "SKILL.md": skill("lint", "Locked.") });
  await project.succeed("add", "acme/lint");
  await project.succeed("env", "export", "Our Team.bundle");
  expect(await project.run("env", "export", "Our Team.bundle")).toMatchObject(failure("already exists"));
  await repo.commit({ "SKILL.md": skill("lint", "Newer.") });

  const teammate = newUser("teammate");
  const checkout = teammate.project();
  const bundle = join(project.dir, "Our Team.bundle");
  const root = environmentDir(teammate, "our-team");
  await checkout.succeed("env", "import", bundle);
  expect(await checkout.run("env", "import", bundle)).toMatchObject(failure("already exists"));
  await checkout.succeed("env", "use", "our-team");
  forge.requests.length = 0;
  await checkout.succeed("env", "restore");

  const staged = listFiles(join(teammate.agentpackHome, "v1")).find((path) => /\/s\/t\/.*SKILL.md$/.test(path));
  expect(readFileSync(join(teammate.agentpackHome, "v1", staged), "utf8")).toContain("Locked.");
  expect(readdirSync(checkout.dir)).toEqual([]);
  await checkout.succeed("env", "export", "again.tgz");
  expect(readFileSync(join(checkout.dir, "again.tgz"))).toEqual(readFileSync(bundle));

  const manifest = readFileSync(join(root, "agentpack.toml"), "utf8");
  for (const edited of [
    `${manifest}"github.com/acme/new" = {}\n`,
    manifest.replace(/= (\{.*\}|"")/, '= { tag = "v9" }'),
  ]) {
    writeFiles(root, { "agentpack.toml": edited });
    expect((await checkout.run("env", "restore")).exitCode).toBe(1);
  }
  expect(forge.requests).toEqual([expect.stringMatching(/\.tar\.gz$/)]);
  expect(readFileSync(join(root, "pack.lock"), "utf8")).toBe(project.read("pack.lock"));

  symlinkSync(join(project.dir, "pack.lock"), join(root, "contract.json"));
  expect(await checkout.run("env", "export", "x.tgz")).toMatchObject(failure("contract.json is a link"));
});

/** The JSON files of the plugin that Claude Code is given. */
function stagedText(seen) {
  const dir = join(seen.flag("--plugin-dir"), "..");
  const files = listFiles(dir).filter((path) => path.endsWith(".json"));
  return files.map((path) => readFileSync(join(dir, path), "utf8")).join("\n");
}
