import { statSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { sha256 } from "../../src/base/hash.ts";
import { cacheKey } from "../../src/model/source.ts";
import { CATALOGS, corpusPackages, describeCorpus, serveCatalog } from "../rig/corpus.ts";
import { executable, json, link, plugin } from "../rig/files.ts";
import { contentsOf, github, pin, test } from "../rig/store.ts";

async function build({ forge, machine }, files, path = "", contentHash = undefined) {
  const { head } = forge.repo("acme/kit").commit(files);
  const [stored] = await machine.open().trees([pin(`acme/kit${path && `/${path}`}`, head, contentHash)]);
  return { ...stored, files: contentsOf(stored.tree) };
}

/** The hash of `[kind, path, payload]` rows, in the order given. */
const hashOf = (scheme, ...rows) =>
  `sha256-tree-${scheme}:${sha256(...rows.map(([kind, path, text]) => `${kind}\0${path}\0${Buffer.byteLength(text)}\0${text}`))}`;
const catalog = (...plugins) => json({ plugins });

test("a plugin gets the hash that the Go program recorded", async ({ forge, machine }) => {
  const { tree, kind } = await build(
    { forge, machine },
    {
      ".claude-plugin/plugin.json": '{"name":"demo","version":"1.2.3","description":"Demo"}',
      ".mcp.json": '{"mcpServers":{}}',
    },
  );
  expect(tree.contentHash).toBe("sha256-tree-v1:c23f5d16de5e797be4675c72476ec76c09d9abbce416cbc5b289805fd3d684f6");
  expect(kind).toBe("plugin");
});

test.for([
  ["anthropics/skills/skills/mcp-builder", 1, "b2581c1aa4fe681d6aca3d3e8da29cdc2cc0f96bfe06af3ed73c46c7da554c97"],
  ["openai/plugins/plugins/ngs-analysis", 3, "019b89722186ea7fcf1f5bc59c5e4f29eb30315be40fc20fec34e657450ab395"],
])("the cache key of %s", ([spec, index, key]) => {
  expect(cacheKey(github(spec), CATALOGS[index].commit)).toBe(key);
});

describeCorpus("published packages", () => {
  test("all build from one download per catalog, and a catalog-defined one has its recorded hash", async ({
    forge,
    machine,
  }) => {
    for (const entry of CATALOGS) serveCatalog(forge, entry);
    const pins = corpusPackages().map(({ catalog, path }) => pin(`${catalog.repo}/${path}`, catalog.commit));
    const trees = await machine.open().trees(pins);

    expect(trees).toHaveLength(186);
    expect(forge.downloads()).toHaveLength(4);
    expect(machine.warnings).toEqual([]);
    expect(trees[pins.findIndex(({ module }) => module.endsWith("/gopls-lsp"))].tree.contentHash).toBe(
      "sha256-tree-v1:97c9c4c4c43d77d831cc65d976f9a12c499257c5ab6da66c4637529b09ee7881",
    );
  });
});

test("paths are hashed in the order of their UTF-8 bytes", async ({ forge, machine }) => {
  const names = ["a.txt", "a/b", `${"long".repeat(50)}.md`, "\uff5e", "\u{1f600}"];
  const { tree, kind } = await build({ forge, machine }, Object.fromEntries(names.map((name) => [name, "é"])));
  expect(tree.contentHash).toBe(hashOf("v1", ...names.map((name) => ["f", name, "é"])));
  expect(kind).toBe("skill");
});

const RUN = ["a/run", "#!"];
const INNER = ["l", "a/same", "run"];
test.for([
  ["resolved-v1", [["x", ...RUN], INNER, ["f", "ref.md", "shared"]]],
  ["v2", [["x", ...RUN], INNER, ["x", "ref.md", ""]]],
  ["v1", [["f", ...RUN], INNER, ["f", "ref.md", ""]]],
  [
    "v1",
    [
      ["f", ...RUN],
      ["f", "a/same", ""],
      ["f", "ref.md", ""],
    ],
  ],
])("the prefix %s selects the steps", async ([scheme, rows], { forge, machine }) => {
  const contentHash = hashOf(scheme, ...rows);
  const files = { "p/a/run": executable("#!"), "p/a/same": link("run"), "p/ref.md": link("../ref"), ref: "shared" };
  const { tree, commit } = await build({ forge, machine }, files, "p", contentHash);
  const [again] = await machine.open().trees([pin("acme/kit/p", commit, contentHash)], { offline: true });

  expect(contentsOf(again.tree)).toMatchObject({ "a/run": "x:#!", "a/same": "-> run" });
  expect(statSync(join(tree.dir, "a/run")).mode & 0o111).toBe(0);
});

test.for([
  ["kept", "../SKILL.md", "v1", { "d/l": "-> ../SKILL.md" }],
  ["kept with its spelling", "./sub/", "v1", { "d/l": "-> ./sub/" }],
  ["kept though it dangles", "none", "v1", { "d/l": "-> none" }],
  ["a file elsewhere", "../../shared/run", "resolved-v1", { "d/l": "x:#!" }],
  ["a file before it, through a link", "../../alias/run", "resolved-v1", { "d/l": "x:#!" }],
  ["a folder elsewhere", "../../shared", "resolved-v1", { "d/l/run": "x:#!", "d/l/again": "x:#!", "d/l/loop": "x:" }],
  ["dropped: absolute", "/outside", "v2", { "d/l": "x:" }],
  ["dropped: out of the repository", "../../../outside", "v2", { "d/l": "x:" }],
  ["dropped: dangles elsewhere", "../../none", "v2", { "d/l": "x:" }],
  ["dropped: holds itself", "../..", "v2", { "d/l": "x:" }],
  ["dropped: not normalised", "sub/../../SKILL.md", "v2", { "d/l": "x:" }],
  ["dropped: backslash", "..\\SKILL.md", "v2", { "d/l": "x:" }],
])("a link is %s", async ([, target, scheme, expected], { forge, machine }) => {
  const shared = { "shared/run": executable("#!"), "shared/again": link("run"), "shared/loop": link(".") };
  const all = { ...shared, alias: link("shared"), "p/SKILL.md": "s", "p/d/l": link(target) };
  const { tree, files } = await build({ forge, machine }, all, "p");

  expect(files).toEqual({ "SKILL.md": "s", ...expected });
  expect(tree.contentHash).toContain(`sha256-tree-${scheme}:`);
  const dropped = Object.keys(expected).filter((path) => expected[path] === "x:");
  expect(machine.warnings).toEqual(dropped.map((path) => expect.stringContaining(`: ${path}`)));
  expect(forge.downloads()).toHaveLength(1);
});

test("a catalog entry becomes the manifest, spelled as it was", async ({ forge, machine }) => {
  const entry =
    '{"source":"./p","name":"p","tags":[],"lspServers":{"z":{"n":1.0,"2":"\\u00e9<"},"a":[]},"author":{"b":[1,{}]}}';
  const marketplace = `{"metadata":{"pluginRoot":"./all"},"plugins":[${entry}]}`;
  const all = { ".claude-plugin/marketplace.json": marketplace, "all/p/README.md": "r" };
  const { files } = await build({ forge, machine }, all, "all/p");
  expect(files[".claude-plugin/plugin.json"]).toBe(`{
  "author": {
    "b": [
      1,
      {}
    ]
  },
  "lspServers": {
    "z": {
      "n": 1.0,
      "2": "\\u00e9\\u003c"
    },
    "a": []
  },
  "name": "p"
}
`);
});

test("a marketplace of one plugin is that plugin, with Claude Code's files on top", async ({ forge, machine }) => {
  const { files } = await build(
    { forge, machine },
    {
      ".claude-plugin/marketplace.json": catalog({ name: "one", source: "./claude" }),
      ".agents/plugins/marketplace.json": catalog({ name: "one", source: { source: "local", path: "./codex" } }),
      ".omp-plugin/marketplace.json": catalog({ name: "unread", source: "./omp" }),
      "claude/.claude-plugin/plugin.json": json({ name: "one" }),
      "claude/both": "claude",
      "claude/linked": link("../README.md"),
      "codex/.codex-plugin/plugin.json": json({ name: "one" }),
      "codex/both": "codex",
      "README.md": "readme",
    },
  );
  expect(Object.keys(files).join(" ")).toBe(
    ".claude-plugin/plugin.json .codex-plugin/plugin.json .cursor-plugin/plugin.json both linked",
  );
  expect(files).toMatchObject({ both: "claude", linked: "readme" });
});

test.for([
  ["agentpack.toml", "[dependencies]", ["", "kit", "kit", "0.0.1"]],
  ["agentpack.toml", "name = 'n'\ndescription = 'a & b'", ["a \\u0026 b", "n", "n", "0.0.1"]],
  [".codex-plugin/plugin.json", '{"name":7,"version":"","displayName":"D"}', ["D", "D", "plugin", "1.0.0"]],
  [".claude-plugin/plugin.json", '\ufeff{"name":"n", // comment\n}', ["", "n", "n", "1.0.0"]],
])("stubs from %s: %s", async ([path, text, [description, displayName, name, version]], { forge, machine }) => {
  const { files } = await build({ forge, machine }, { [path]: text });
  expect(files[".cursor-plugin/plugin.json"]).toBe(
    `{\n  "description": "${description}",\n  "displayName": "${displayName}",\n  "name": "${name}",\n  "version": "${version}"\n}`,
  );
  expect(Object.keys(files).filter((file) => file.endsWith("plugin.json"))).toHaveLength(3);
});

const CATALOG = ".claude-plugin/marketplace.json";
test.for([
  ["pdf", { "skills/pdf/SKILL.md": "s" }, /no files in `pdf`/, /`skills\/pdf`/],
  ["a/SKILL.md", { "a/SKILL.md": "s" }, /no files in/, /is a file/],
  ["l", { "a/SKILL.md": "s", l: link("a") }, /no files in/, /leads to, `a`/],
  ["", { [CATALOG]: catalog({ name: "a", source: "./a" }, { name: "b" }) }, /catalog of 2 plugins/, /acme\/kit\/a`/],
  ["", { [CATALOG]: catalog({ name: "a", source: "../a" }) }, /lives elsewhere/, /repository/],
  ["", { ".claude-plugin/plugin.json": "{" }, /plugin.json is not valid JSON/, /author/],
  ["", { "agentpack.toml": "=" }, /not valid TOML \(line 1/, /author/],
  ["", plugin("p", { ".cursor-plugin": link("none") }), /`.cursor-plugin` is in its way/, /author/],
])("refuses package %# with cause and remedy", async ([path, files, message, hint], { forge, machine }) => {
  await expect(build({ forge, machine }, files, path)).rejects.toMatchObject({
    message: expect.stringMatching(message),
    hint: expect.stringMatching(hint),
  });
  expect(machine.stored()).toEqual([]);
});

test("a file's package is the nearest root above it", async ({ forge, machine }) => {
  const { head } = forge.repo("acme/kit").commit({
    [CATALOG]: catalog({ name: "lsp", source: "./lsp" }),
    "a/SKILL.md": "s",
    "a/docs/x.md": "x",
    "lsp/docs/x.md": "x",
    "other/x.md": "x",
  });
  const store = machine.open();
  const rootOf = (path) => store.packageRootAbove(github(`acme/kit/${path}`), head);
  for (const [path, root] of Object.entries({ "a/docs/x.md": "a", a: "a", "lsp/docs/x.md": "lsp", "other/x.md": "" })) {
    expect(await rootOf(path)).toBe(root);
  }
  await expect(rootOf("none.md")).rejects.toThrow("has no `none.md`");
  await store.trees([pin("acme/kit/a", head)]);
  expect(forge.downloads()).toHaveLength(1);
});
