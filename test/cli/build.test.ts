import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { executable, json, link, listFiles, markdown, skill } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { portablePlugin } from "../rig/portable-plugin.ts";

const MANIFEST = ".claude-plugin/plugin.json";
const kit = (fields = {}) => ({ [MANIFEST]: json({ name: "kit", version: "1.0.0", description: "A kit", ...fields }) });
const lint = (fields) => ({
  "skills/lint/SKILL.md": markdown({ name: "lint", description: "Lints", ...fields }, "Go"),
});
const servers = (mcpServers) => ({ ".mcp.json": json({ mcpServers }) });
const hooks = (command, group = {}) => ({
  "hooks/hooks.json": json({ hooks: { PreToolUse: [{ matcher: "Bash", ...group, hooks: [{ command }] }] } }),
});

const FULL = {
  ...kit({ dependencies: ["notes", "lint@shared"] }),
  ...lint({ targets: "[amp, claude, codex, cursor, portable]" }),
  ...hooks('node "${CLAUDE_PLUGIN_ROOT}/src/guard.ts"'),
  ...servers({ db: { command: "node", args: ["${CLAUDE_PLUGIN_ROOT}/src/db.ts"] } }),
  "src/guard.ts": "process.exitCode = 2 as number;\n",
  "src/db.ts": 'console.log("db" as string);\n',
  "agents/critic.md": markdown({ name: "critic", description: "Finds faults", "x-amp": "{ model: a }" }, "Look."),
  "rules/style.md": markdown({ globs: "src/*.{js,ts}" }, "Be brief."),
  "scripts/run.sh": executable("#!/bin/sh\n"),
  "assets/run.sh": link("../scripts/run.sh"),
  ".gitignore": ".env\n",
  ".env": "KEY=1\n",
  ".claude/skills/mine/SKILL.md": skill("mine"),
  "node_modules/a/index.js": "",
};

function snapshot(dir) {
  const describe = (file) => [statSync(file).mode & 0o777, readFileSync(file, "utf8")];
  return Object.fromEntries(listFiles(dir).map((path) => [path, describe(join(dir, path))]));
}

async function failures(project, ...args) {
  const { exitCode, stdout } = await project.run("build", "--json", ...args);
  expect(exitCode).toBe(1);
  return JSON.parse(stdout).findings.filter(({ severity }) => severity === "error");
}

test("a root has each target's documents, and the same bytes in any folder and order", async ({ user }) => {
  const [one, other] = [user.project("one"), user.project("deep/an other")];
  one.write({ ...FULL, "earlier/agentpack.manifest.json": "{}" });
  other.write(FULL);
  const { stdout } = await one.succeed("build", "--target", "amp,claude,codex,cursor,portable");
  await other.succeed(
    "build",
    ".",
    "--target",
    "portable,cursor",
    "--target",
    "codex,amp,claude",
    "--output",
    "../out",
  );

  const root = snapshot(join(one.dir, "artifact"));
  expect(snapshot(join(other.dir, "../out"))).toEqual(root);
  const read = (path) => JSON.parse(root[path][1]);
  const db = (path) => read(path).mcpServers.db;
  const local = { type: "stdio", command: "node" };
  expect(db(".mcp.json")).toEqual({ ...local, args: ["${CLAUDE_PLUGIN_ROOT}/mcp/db.mjs"] });
  expect(db(".codex-plugin/mcp.json")).toEqual({ ...local, args: ["./mcp/db.mjs"], cwd: "./" });
  expect(db(".cursor-plugin/mcp.json")).toEqual({ command: "node", args: ["${CURSOR_PLUGIN_ROOT}/mcp/db.mjs"] });
  expect(db("mcp.json")).toEqual({ ...local, args: ["${PLUGIN_ROOT}/mcp/db.mjs"] });
  expect(read("plugin.json").extensions).toEqual({ "com.openai": { hooks: "./.codex-plugin/hooks.json" } });
  expect(read(MANIFEST).dependencies).toEqual(["notes", "lint@shared"]);
  expect(read(".claude-plugin/marketplace.json").allowCrossMarketplaceDependenciesOn).toEqual(["shared"]);
  expect(stdout).toContain("marketplaces: shared");
  expect(read(".cursor-plugin/plugin.json")).toMatchObject({ rules: "./rules/", agents: "./agents/" });
  expect(root["rules/style.mdc"][1]).toContain("globs: src/*.js,src/*.ts\n");
  expect(root["skills/lint/SKILL.md"][1] + root["agents/critic.md"][1]).not.toMatch(/targets|x-amp/);
  expect(root["assets/run.sh"]).toEqual([0o755, "#!/bin/sh\n"]);
  expect(Object.keys(root).filter((path) => /^(src|node_modules|earlier|\.env|skills\/mine)/.test(path))).toEqual([]);
});

test("a target with no hooks or servers of its own points at empty documents", async ({ project }) => {
  const targets = ["claude"];
  project.write({ ...kit(), ...hooks("true", { targets }), ...servers({ db: { command: "db", targets } }) });
  await project.succeed("build", "--target", "claude,codex,cursor", "--strict");

  const read = (path) => JSON.parse(project.read(`artifact/${path}`));
  const pointedAt = (target, key) => read(read(`.${target}-plugin/plugin.json`)[key]);
  expect(pointedAt("codex", "hooks")).toEqual({ hooks: {} });
  expect(pointedAt("cursor", "hooks")).toEqual({ version: 1, hooks: {} });
  for (const target of ["codex", "cursor"]) expect(pointedAt(target, "mcpServers")).toEqual({ mcpServers: {} });
  expect(project.read("artifact/hooks/hooks.json") + project.read("artifact/.mcp.json")).not.toContain("targets");
});

test("each target gets a server in its own spelling, or a warning", async ({ project }) => {
  const api = { url: "https://acme.test", headers: { Authorization: "Bearer ${TOKEN}" } };
  project.write({
    ...kit({ variables: { properties: { ID: { type: "string" } } } }),
    ...servers({ api, sso: { url: api.url, auth: { CLIENT_ID: "${ID}" } } }),
    "agents/reader.md": markdown({ tools: "Read" }, "Read."),
  });
  const { findings } = await project.json("build", "--target", "claude,codex,cursor");

  const read = (path) => JSON.parse(project.read(`artifact/${path}`)).mcpServers;
  expect(read(".mcp.json").api).toEqual({ type: "http", ...api });
  expect(read(".codex-plugin/mcp.json")).toEqual({
    api: { type: "streamable-http", url: api.url, bearer_token_env_var: "TOKEN" },
  });
  expect(read(".cursor-plugin/mcp.json")).toEqual({
    api: { url: api.url, headers: { Authorization: "Bearer ${env:TOKEN}" } },
    sso: { url: api.url, auth: { CLIENT_ID: "${ID}" } },
  });
  expect(findings.map(({ message }) => message)).toEqual([
    expect.stringMatching(/^codex goes without the subagent/),
    expect.stringMatching(/^codex goes without .*`sso`/),
    expect.stringMatching(/^cursor does not enforce `tools`/),
  ]);
});

test.for([
  [
    "BUILD_PATH_CONFLICT",
    lint({ "x-claude": "{ model: opus }" }),
    /SKILL.md for claude \(x-claude\).*SKILL.md for codex/,
  ],
  ["BUILD_PATH_CONFLICT", { "assets/a.txt": "a", "Assets/b.txt": "b" }, /Assets\/b.txt.*assets\/a.txt/],
  ["BUILD_DISCOVERY_LEAK", lint({ targets: "[claude]" }), /^codex would load .*skills\/lint\/SKILL.md.* for claude/],
  ["BUILD_DISCOVERY_LEAK", servers({ db: { command: "db", targets: ["portable"] } }), /^codex .*`db`.*portable/],
  ["BUILD_UNSUPPORTED", { "rules/a.md": markdown({ targets: "[codex]" }, "A") }, /codex cannot carry the rule/],
])("%s keeps the previous root (%#)", async ([code, files, message], { project }) => {
  project.write({ ...kit(), ...lint() });
  await project.succeed("build");
  const previous = snapshot(join(project.dir, "artifact"));
  project.write(files);

  const [first] = await failures(project, "--target", "claude,codex,portable");
  expect(first).toMatchObject({ code, message: expect.stringMatching(message) });
  expect(snapshot(join(project.dir, "artifact"))).toEqual(previous);
  expect(readdirSync(project.dir).filter((name) => name.endsWith(".tmp"))).toEqual([]);
});

test("every fault of a source is reported with its file", async ({ project }) => {
  const identity = { code: "BUILD_INVALID_SOURCE", path: MANIFEST };
  project.write(kit({ name: "My Kit", version: "1.0" }));
  expect(await failures(project)).toMatchObject([identity, identity]);

  const faulty = {
    "skills/bare/SKILL.md": markdown({ name: "bare" }, ""),
    "skills/open/SKILL.md": "---\nname: open\n",
    "commands/yaml.md": markdown({ model: "[a" }, "Go"),
    "agents/who.md": markdown({ targets: "[clod]" }, "Go"),
    ".mcp.json": "{",
    "assets/out": link("../.."),
    ...hooks("sh ${CLAUDE_PLUGIN_ROOT}/../x.sh"),
  };
  project.write({ ...kit(), ...faulty, "commands/fine.md": markdown({ "argument-hint": "[a] [b]" }, "Go") });
  const found = (await failures(project)).map(({ code, path }) => `${code} ${path}`);
  expect(found.sort()).toEqual(
    Object.keys(faulty)
      .map((path) => `BUILD_INVALID_SOURCE ${path}`)
      .sort(),
  );
});

test("a build replaces only a folder of its own, and keeps its repository", async ({ project }) => {
  project.write({ ...kit(), ...lint(), "notes/mine.txt": "mine", "out/.git/HEAD": "main" });
  for (const folder of ["notes", "notes/mine.txt", "."]) {
    const refused = await project.run("build", "--output", folder);
    expect(refused).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("a folder of its own") });
  }
  expect(project.read("notes/mine.txt")).toBe("mine");

  await project.succeed("build", "--output", "out");
  await project.succeed("build", "--output", "out", "--target", "claude");
  expect([project.has("out/plugin.json"), project.read("out/.git/HEAD")]).toEqual([false, "main"]);
});

test("a portable plugin's server finds its script on a target that starts it elsewhere", async ({ project }) => {
  const files = portablePlugin("");
  project.write({ ...files, "plugin.json": json({ ...JSON.parse(files["plugin.json"]), version: "1.0.0" }) });

  await project.succeed("build", "--target", "claude,portable");

  const argsIn = (file) => JSON.parse(project.read(`artifact/${file}`)).mcpServers.toy.args;
  expect([".mcp.json", "mcp.json"].map(argsIn)).toEqual([["${CLAUDE_PLUGIN_ROOT}/server.mjs"], ["server.mjs"]]);
});
