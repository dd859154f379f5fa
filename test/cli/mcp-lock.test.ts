import { parse } from "smol-toml";
import { expect } from "vitest";
import { json, plugin, writeFiles } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { NO_REGISTRY } from "../rig/user.ts";

const SRV = { name: "srv", bin: { srv: "./cli.js" }, files: { "cli.js": "" } };
const ADD = ["mcp", "add", "db", "--no-sync", "--command", "npx", "--args", "-y", "srv"];
const records = (project) => parse(project.read("pack.lock")).mcp_servers ?? [];
const servers = (mcpServers) => json({ mcpServers });
const below = (dir, files) => Object.fromEntries(Object.entries(files).map(([path, text]) => [`${dir}/${path}`, text]));

test("an npx server is locked with its tree for every platform, through the user's login", async ({
  project,
  user,
  registry,
}) => {
  registry.token = "npm-secret";
  writeFiles(user.home, { ".npmrc": `${registry.url.slice(5)}/:_authToken=\${NPM_TOKEN}` });
  user.env.NPM_TOKEN = registry.token;
  registry.publish({ name: "@acme/real", scripts: { install: "false" } });
  registry.publish({ name: "mac", os: ["darwin"], cpu: ["arm64"] });
  registry.publish({ name: "musl", os: ["linux"], libc: ["musl"] });
  const { integrity } = registry.publish({
    ...SRV,
    dependencies: { alias: "npm:@acme/real@1", inside: "1" },
    bundleDependencies: ["inside"],
    optionalDependencies: { mac: "1", musl: "1" },
    files: { "cli.js": "", "node_modules/inside/package.json": json({ name: "inside", version: "1.0.0" }) },
  });

  const { stderr } = await project.succeed(...ADD);

  expect(stderr).toContain('add "db" to `install_scripts`');
  expect(stderr + project.read("pack.lock")).not.toContain(registry.token);
  const [record] = records(project);
  expect(record).toMatchObject({ status: "pinned", version: "1.0.0", integrity, bin: "cli.js", install_scripts: true });
  expect(record).not.toHaveProperty("registry");
  expect(record.tree.map(({ version, integrity, ...rest }) => rest)).toEqual([
    { path: "node_modules/alias", resolved: `${registry.url}/@acme/real/-/real-1.0.0.tgz` },
    { path: "node_modules/mac", optional: true, os: ["darwin"], cpu: ["arm64"] },
    { path: "node_modules/musl", optional: true, os: ["linux"] },
    { path: "node_modules/srv" },
  ]);
});

test("only an update moves a tree; it asks again, and refuses republished code", async ({
  project,
  user,
  registry,
}) => {
  delete user.env.AGENTPACK_TRUST;
  registry.publish({ name: "dep" });
  registry.publish({ ...SRV, dependencies: { dep: "^1" } });
  await project.succeed(...ADD, "--yes");
  const first = project.read("pack.lock");

  registry.publish({ name: "dep", version: "1.1.0" });
  registry.requests.length = 0;
  await project.succeed("lock");
  expect([project.read("pack.lock"), registry.requests]).toEqual([first, []]);

  const { stderr } = await project.succeed("update", "--no-sync");
  expect(stderr).toContain("pack.lock: moved the dependencies of the server db");
  expect(stderr).toContain("nothing is approved");
  expect(records(project)[0].tree[0].version).toBe("1.1.0");

  const second = project.read("pack.lock");
  registry.republish({ name: "dep", version: "1.1.0", files: { "other.js": "" } });
  const refusal = await project.run("lock", "--update");
  expect(refusal).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("other code for `dep@1.1.0`") });
  expect(project.read("pack.lock")).toBe(second);
});

test("without a registry, add warns, lock fails, and an allowed server is tried again", async ({
  project,
  user,
  registry,
}) => {
  const env = { npm_config_registry: user.env.npm_config_registry };
  Object.assign(user.env, NO_REGISTRY);
  project.write(below("kit", plugin("kit", { ".mcp.json": servers({ db: { command: "bunx", args: ["srv"] } }) })));
  expect((await project.succeed("add", "./kit", "--no-sync")).stderr).toMatch(/cannot be pinned: cannot reach/);
  expect((await project.succeed("status")).stderr).toContain("runs as written");

  const lock = project.read("pack.lock");
  expect(await project.run("lock")).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("--allow-unpinned-mcp"),
  });
  expect(project.read("pack.lock")).toBe(lock);

  await project.succeed("lock", "--allow-unpinned-mcp");
  expect(records(project)).toMatchObject([{ source: "plugin", status: "unpinned", allow_unpinned: true }]);
  registry.publish(SRV);
  await project.succeed("lock", { env });
  expect(records(project)).toMatchObject([{ status: "pinned", version: "1.0.0" }]);
});

test("each merged server has a record, a locked one keeps its name, and sync drops a stale one", async ({
  project,
}) => {
  const kit = (name) => below(name, plugin(name, { ".mcp.json": servers({ db: { command: name } }) }));
  const manifest = (...names) =>
    `[dependencies]\n${names.map((name) => `${name} = { path = "${name}" }\n`).join("")}[modes.all]\n[modes.default]\nbase = "none"\n`;
  project.write({ ...kit("old"), ...kit("new"), "agentpack.toml": manifest("old") });
  await project.succeed("lock");
  project.write({
    "agentpack.toml": manifest("new", "old"),
    ".agents/mcp.json": servers({ web: { url: "https://me:pw@mcp.acme.example/a" } }),
    ".agents/claude/mcp.json": servers({ web: { command: "web" } }),
  });
  await project.succeed("lock");
  expect(records(project).map(({ name, source, command, host }) => [name, source, command ?? host])).toEqual([
    ["claude-web", ".agents", "web"],
    ["db", "plugin", "old"],
    ["new-db", "plugin", "new"],
    ["web", ".agents", "mcp.acme.example"],
  ]);

  project.write({ ".agents/mcp.json": servers({}) });
  expect((await project.run("sync", "--frozen")).stderr).toContain("removed the server web");
  expect((await project.succeed("sync", "--mode", "all")).stderr).toContain("the second arrives as `new-db`");
  expect(records(project).map(({ name }) => name)).toEqual(["claude-web", "db", "new-db"]);
});

test("after a merge conflict, lock takes the record that fits the manifest", async ({ project }) => {
  const locks = [];
  for (const command of ["ours", "theirs"]) {
    await project.succeed("mcp", "add", "db", "--no-sync", "--command", command);
    locks.push(project.read("pack.lock"));
  }
  project.write({ "pack.lock": `<<<<<<< a\n${locks[0]}=======\n${locks[1]}>>>>>>> b\n` });
  expect((await project.succeed("lock")).stderr).toContain("for the server db, took their side");
  expect(project.read("pack.lock")).toBe(locks[1]);
});

test("mcp add, list and remove edit the manifest", async ({ project }) => {
  const start = '[modes.lean]\ndisable = ["mcp:db", "mcp:dbx"]\n\n[mcp]\ninstall_scripts = ["db"]\n';
  project.write({ "agentpack.toml": start });
  const manifest = () => parse(project.read("agentpack.toml"));
  const add = (line) => project.succeed("mcp", "add", "db", ...line.split(" "));

  const { stderr } = await add(
    "--command db --args --yes -q --version --env API_KEY=abcd1234efgh5678 --no-sync -- --env a",
  );
  expect(manifest().mcp.servers.db).toEqual({
    command: "db",
    args: ["--yes", "-q", "--version", "--env", "a"],
    env: { API_KEY: "abcd1234efgh5678" },
  });
  expect(stderr).toMatch(/API_KEY.*looks like a secret.*\$\{VAR\}/);
  expect(stderr).not.toContain("abcd1234");

  await add("--url https://mcp.acme.example --header X-Key=${KEY} --no-sync");
  expect(manifest().mcp.servers.db).toEqual({
    type: "http",
    url: "https://mcp.acme.example",
    headers: { "X-Key": "${KEY}" },
  });
  expect((await project.json("mcp", "list")).servers).toMatchObject([
    { name: "db", source: "manifest", status: "unpinnable" },
  ]);

  await project.succeed("mcp", "remove", "db", "--no-sync");
  expect(manifest()).toEqual({ modes: { lean: { disable: ["mcp:dbx"] } }, mcp: { install_scripts: [] } });
  expect(records(project)).toEqual([]);
  expect((await project.run("mcp", "remove", "db")).stderr).toContain("declares no server `db`");
});

test.for(["db", "db --command a --url https://a.example", "db --command a --env KEY", "../db --command a"])(
  "mcp add %s is bad usage",
  async (line, { project }) => {
    expect((await project.run("mcp", "add", ...line.split(" "))).exitCode).toBe(2);
    expect(project.has("agentpack.toml")).toBe(false);
  },
);
