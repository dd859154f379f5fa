import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parse } from "smol-toml";
import { describe, expect } from "vitest";
import { json, link, plugin, skill, writeFiles } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";

const declared = (project) => parse(project.read("agentpack.toml")).dependencies;
/** Adds without staging for every agent, which most tests here do not look at. */
const declare = (project, ...args) => project.succeed("add", "--no-sync", ...args);
const commits = (project) => parse(project.read("pack.lock")).packages.map(({ commit }) => commit);
const catalog = (plugins, fields) => ({ ".claude-plugin/marketplace.json": json({ plugins, ...fields }) });
const under = (dir, files) => Object.fromEntries(Object.entries(files).map(([path, file]) => [`${dir}/${path}`, file]));
const kit = (name) => plugin(name, { [`skills/${name}/SKILL.md`]: skill(name) });
const TWO = {
  ...catalog([
    { name: "web", source: "./plugins/web" },
    { name: "db", source: { source: "local", path: "plugins/db" } },
  ]),
  ...under("plugins/web", kit("web")),
  ...under("plugins/db", kit("db")),
};
const SHARED = {
  ...catalog(["a", "b"].map((name) => ({ name: `only-${name}`, source: "./", skills: [`./skills/${name}`] }))),
  "skills/a/SKILL.md": skill("a"),
  "skills/b/SKILL.md": skill("b"),
};

async function delivered(project) {
  const { items } = await project.json("status", "--agent", "claude");
  return items.map(({ name }) => name).sort();
}

async function refusal(project, ...args) {
  const { exitCode, stderr } = await project.run(...args);
  expect(exitCode, stderr).not.toBe(0);
  expect(stderr).toMatch(/^hint: /m);
  return stderr;
}

describe("Git URLs", () => {
  test("take --subdir and --ref, and `remove` takes them back", async ({ forge, project }) => {
    const repo = forge.repo("team/kit").commit(TWO, { tag: "v1.2.0" }).commit({ note: "" }, { branch: "fix/x" });
    const [file, http] = [pathToFileURL(repo.dir).href, `${forge.url}/team/kit.git`];

    await project.succeed("add", file, "--subdir", "./plugins/web/", "--ref", "^1");
    await declare(project, `${forge.url}/team/kit/-/tree/fix/x/plugins/db?ref_type=heads`);

    expect(declared(project)).toEqual({
      web: { git: file, subdir: "plugins/web", version: "^1" },
      db: { git: http, subdir: "plugins/db", branch: "fix/x" },
    });
    expect(await delivered(project)).toEqual(["db", "web"]);
    await project.succeed("remove", file, `${forge.url}/team/kit`);
    expect(declared(project) ?? {}).toEqual({});
  });
});

describe("pasted addresses", () => {
  test("keep their ref, or say what is left out", async ({ forge, project }) => {
    const tagged = forge.repo("acme/kit").commit(kit("kit"), { tag: "v1.0.0" }).head;
    const head = forge.repo("acme/kit").commit({ note: "" }).head;

    expect((await declare(project, "https://github.com/acme/kit#usage")).stderr).toContain(
      "has no branch or tag `usage`, so `#usage` is ignored",
    );
    expect((await declare(project, "https://github.com/acme/kit?ref=blog")).stderr).toContain(
      "so `?ref=blog` is ignored",
    );
    expect(commits(project)).toEqual([head]);
    expect(await refusal(project, "add", "https://github.com/acme/kit#v1.0.1")).toContain("has no branch, tag or");
    for (const spec of ["https://github.com/acme/kit.git#v1.0.0", "acme/kit#v1.0.0"]) {
      await declare(project, spec);
      expect(declared(project)).toEqual({ "github.com/acme/kit": "v1.0.0" });
    }
    expect((await project.succeed("update", "github:acme/kit#main", "--no-sync")).stderr).toContain(
      "follows v1.0.0, and the `main` that you gave is ignored",
    );
    expect(commits(project)).toEqual([tagged]);
    expect(await refusal(project, "remove", "https://github.com/acme/kit/tree/main/web")).toContain("is not in");
    await project.succeed("remove", "acme/kit#v1.0.0", "--no-sync");
  });

  test.for([
    ["GitHub Enterprise", "team/kit", "team/kit/tree/fix/x/plugins/db", "team/kit.git"],
    ["Gitea, of a file", "team/kit", "team/kit/src/branch/fix/x/plugins/db/.claude-plugin/plugin.json", "team/kit.git"],
    ["Bitbucket Cloud", "team/kit", "team/kit/src/COMMIT/plugins/db/?at=fix%2Fx", "team/kit.git"],
    ["Azure DevOps", "_git/kit", "_git/kit?path=/plugins/db&version=GBfix/x", "_git/kit"],
  ])("may be a page of %s", async ([, slug, path, clone], { forge, project }) => {
    const { head } = forge.repo(slug).commit({ note: "" }).commit(TWO, { branch: "fix/x" });
    const page = `${forge.url}/${path.replace("COMMIT", head)}`;

    await declare(project, page);

    expect(declared(project)).toEqual({ db: { git: `${forge.url}/${clone}`, subdir: "plugins/db", branch: "fix/x" } });
    await project.succeed("remove", page, "--no-sync");
  });

  test("in a catalog keep their ref, or say what is left out", async ({ forge, project }) => {
    forge.repo("acme/a").commit({ note: "" }).commit(kit("a"), { branch: "next" });
    forge.repo("acme/b").commit(kit("b"));
    const entry = (name, tail) => ({ name, source: { source: "url", url: `https://github.com/acme/${name}${tail}` } });
    project.write(under("list", catalog([entry("a", "#next"), entry("b", "?tab=readme&ref=blog")])));

    const { stderr } = await declare(project, "./list", "--all");

    expect(declared(project)).toEqual({ "github.com/acme/a": "next", "github.com/acme/b": {} });
    expect(stderr).toMatch(/`\?tab=…` in its address is ignored.*`\?ref=blog` is ignored/s);
  });

  test("name an entry, not a branch, beside --ref", async ({ forge, project }) => {
    const repo = forge.repo("acme/market").commit({ note: "" });
    repo.commit({}, { branch: "only-a" }).commit(SHARED, { branch: "next" });
    await declare(project, "acme/market#only-a", "--ref", "next");
    expect(declared(project)).toEqual({ "github.com/acme/market#only-a": "next" });
  });

  test("may name a branch that has a tag's name, and a folder inside a package", async ({ forge, project }) => {
    const repo = forge.repo("team/kit").commit({ note: "" }, { tag: "v1" }).commit(kit("kit"), { branch: "v1" });
    await declare(project, `${forge.url}/team/kit/src/branch/v1/skills`);
    expect(declared(project).skills).toMatchObject({ subdir: "skills", branch: "v1" });
    expect(commits(project)).toEqual([repo.head]);
  });

  test("may only look like a page", async ({ forge, project }) => {
    const repo = forge.repo("team/kit").commit(kit("kit"));
    const url = `${forge.url}/group/tools/src/kit`;
    const env = { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: `url.${repo.dir}.insteadOf`, GIT_CONFIG_VALUE_0: url };
    await declare(project, url, { env });
    expect(declared(project)).toEqual({ kit: { git: url } });

    project.write({ "agentpack.toml": `[dependencies]\nweb = { git = "${forge.url}/team/kit/tree/main/web" }` });
    expect(await refusal(project, "lock")).toContain(`or write git = "${forge.url}/team/kit.git" with \`subdir\``);
  });
});

describe("a range", () => {
  const refs = (project) => parse(project.read("pack.lock")).packages.map(({ url }) => /tree\/([^/]+)/.exec(url)[1]);

  test("takes the tags of the plugin's name, whatever its folder is called", async ({ forge, project }) => {
    const files = { ...catalog([{ name: "lint", source: "./js" }]), ...under("js", kit("lint")), ...kit("root") };
    const repo = forge.repo("acme/kit").commit(files, { tag: "lint--v1.2.0" });
    for (const tag of ["lint--v1.3.0", "js--v1.8.0"]) repo.commit({}, { tag });
    forge
      .repo("acme/app")
      .commit({ ...kit("app"), "agentpack.toml": '[dependencies]\n"github.com/acme/kit/js" = "~1.3"' });

    await declare(project, "acme/kit@^1.2", "--plugin", "lint");
    expect(refs(project)).toEqual(["lint--v1.3.0"]);

    for (const tag of ["lint--v1.3.1", "lint--v1.4.0", "lint--v2.0.0", "v1.9.0"]) repo.commit({}, { tag });
    const downloads = forge.downloads().length;
    const { packages } = JSON.parse((await project.run("outdated", "--json")).stdout);
    expect(JSON.stringify(packages)).toMatch(/lint--v1\.3\.0.*lint--v1\.4\.0.*lint--v2\.0\.0/);
    expect(forge.downloads()).toHaveLength(downloads);
    await project.succeed("update", "--no-sync");
    expect(refs(project)).toEqual(["lint--v1.4.0"]);
    await declare(project, "acme/app");
    expect(refs(project).sort()).toEqual(["HEAD", "lint--v1.3.1"]);
  });

  test("reads today's catalog for a plugin with its own tags, and lists those first", async ({ forge, project }) => {
    const repo = forge.repo("acme/market").commit(catalog([{ name: "old", source: "./old" }]), { tag: "v1.9.0" });
    for (const tag of ["db--v1.0.0", "web--v1.0.0", "web--v1.1.0"]) repo.commit(TWO, { tag });

    await declare(project, "acme/market@^1", "--plugin", "web");

    expect(refs(project)).toEqual(["web--v1.1.0"]);
    expect(await refusal(project, "add", "acme/market/plugins/web@^9")).toContain(
      "tags: web--v1.1.0, web--v1.0.0, v1.9.0, db--v1.0.0",
    );
  });

  test("finds its tags when the default branch is over a limit", async ({ forge, project }) => {
    const repo = forge.repo("acme/kit").commit(kit("kit"), { tag: "v1.0.0" });
    repo.commit({ "a/SKILL.md": "x".repeat(2000) }, { tag: "other--v1.0.0" });
    await declare(project, "acme/kit@^1", { env: { AGENTPACK_MAX_FILE_BYTES: "1000" } });
    expect(refs(project)).toEqual(["v1.0.0"]);
  });

  test("that was typed as one version says when it takes another", async ({ forge, project }) => {
    forge.repo("acme/kit").commit(kit("kit"), { tag: "v1.2.3" }).commit({}, { tag: "kit--v1.9.0" });
    const add = async (ref) => (await declare(project, `acme/kit@${ref}`)).stderr;

    expect(await add("1.2.3")).toMatch(/is at kit--v1.9.0. For exactly 1.2.3, run `agentpack add '\S+kit@=1.2.3'`/);
    expect(await add("1.2.4")).toMatch(/has no version 1.2.4.*kit@kit--v1.9.0`/);
    expect((await add("1.9.0")) + (await add("=1.2.3"))).not.toContain("range");
    expect(refs(project)).toEqual(["v1.2.3"]);
  });
});

describe("short names", () => {
  test("go to the mirror first", async ({ forge, project, user }) => {
    const mirror = writeFiles(join(user.agentpackHome, "local"), {
      ...under("acme/web", kit("web")),
      ...under("db", kit("db")),
    });

    const { stderr } = await declare(project, "acme/web", "db");

    expect(stderr).toContain(`\`acme/web\` stands for ${mirror}/acme/web, in the local mirror`);
    expect(declared(project)).toEqual({ web: { path: `${mirror}/acme/web` }, db: { path: `${mirror}/db` } });
    expect(forge.requests).toEqual([]);
    await project.succeed("remove", "acme/web");
    expect(Object.keys(declared(project))).toEqual(["db"]);
  });

  test("are remembered, and stay with their first package", async ({ forge, project, user }) => {
    forge.repo("acme/first").commit(kit("Lint"));
    forge.repo("acme/second").commit(kit("lint"));
    await declare(project, "acme/first");
    expect((await declare(project, "acme/second")).stderr).toContain("`lint` still stands for github.com/acme/first");

    await forge.close();
    const other = user.project("other");
    expect((await declare(other, "LINT")).stderr).toMatch(
      /`LINT` stands for github.com\/acme\/first.*has no content hash/s,
    );
    expect(declared(other)).toEqual({ "github.com/acme/first": {} });
    await project.succeed("remove", "lint");
    expect(declared(project)).toEqual({ "github.com/acme/second": {} });
  });
});

describe("catalogs", () => {
  test("need a choice, which costs no second download", async ({ forge, project, user }) => {
    forge.repo("acme/market").commit({ ...TWO, ...under("nested", TWO) }, { tag: "v1" });
    await project.succeed("add", "acme/market@v1", "--all", "--yes");
    const both = { "github.com/acme/market/plugins/web": "v1", "github.com/acme/market/plugins/db": "v1" };
    expect(declared(project)).toEqual(both);
    expect(forge.downloads()).toHaveLength(1);
    expect(await refusal(project, "add", "acme/market/nested")).toMatch(/plugins: web, db\nhint: .*--all/);

    const other = user.project("other");
    expect(await refusal(other, "add", "acme/market", "--yes")).toMatch(/plugins: web, db\nhint: .*--all/);
    await declare(other, "acme/market@v1", "--plugin", "web", "--plugin", "db");
    expect(declared(other)).toEqual(both);
  });

  test("give an entry in another folder for `#<name>`, and put a near name first", async ({ forge, project }) => {
    forge.repo("acme/market").commit(TWO);
    await declare(project, "acme/market#db");
    expect(declared(project)).toEqual({ "github.com/acme/market/plugins/db": {} });
    expect(await refusal(project, "add", "acme/market", "--plugin", "bd")).toContain("plugins: db, web");
    await project.succeed("remove", "acme/market#db", "--no-sync");
  });

  test("lead to other repositories, through renames and pluginRoot", async ({ forge, project }) => {
    const sha = forge.repo("acme/pinned").commit(kit("pinned")).head;
    forge.repo("acme/pinned").commit({ "skills/later/SKILL.md": skill("later") });
    forge.repo("acme/mono").commit(under("a", kit("a")), { branch: "1.x" });
    forge.repo("team/own").commit(under("b", kit("b")), { tag: "v2" });
    const git = `${forge.url}/team/own.git`;
    const entries = [
      { name: "pinned", source: { source: "url", url: "https://github.com/acme/pinned.git", ref: "main", sha } },
      { name: "a", source: { source: "github", repo: "acme/mono", path: "a", ref: "1.x" } },
      { name: "hosted", source: { source: "git-subdir", url: git, path: "./b", ref: "v2" } },
      { name: "web", source: "web" },
    ];
    const fields = { renames: { site: "web" }, metadata: { pluginRoot: "./plugins" } };
    forge.repo("acme/market").commit({ ...TWO, ...catalog(entries, fields) });

    const names = ["pinned", "a", "hosted", "site"].flatMap((name) => ["--plugin", name]);
    expect((await declare(project, "acme/market", ...names)).stderr).toContain("renamed `site` to `web`");

    expect(declared(project)).toEqual({
      "github.com/acme/pinned": sha,
      "github.com/acme/mono/a": { branch: "1.x" },
      hosted: { git, subdir: "b", tag: "v2" },
      "github.com/acme/market/plugins/web": {},
    });
    expect(await delivered(project)).toEqual(["a", "b", "pinned", "web"]);
  });

  test.for(["GitHub", "a Git host", "a folder"])(
    "on %s keep apart entries that share a folder",
    async (host, { forge, project }) => {
      const git = pathToFileURL(forge.repo("acme/market").commit(SHARED).dir).href;
      project.write(under("market", SHARED));
      const [spec, line] = {
        GitHub: ["acme/market", { "github.com/acme/market#only-b": {} }],
        "a Git host": [git, { "only-b": { git, plugin: "only-b" } }],
        "a folder": ["./market", { "only-b": { path: "market", plugin: "only-b" } }],
      }[host];

      await declare(project, spec, "--all");
      expect(await refusal(project, "remove", spec)).toContain("matches several packages");
      await project.succeed("remove", "only-a");

      expect(declared(project)).toEqual(line);
      expect(await delivered(project)).toEqual(["b"]);
    },
  );

  test.for(["acme/market", "./market", "acme/outer/market"])(
    "%s defines a plugin in its only entry",
    async (spec, { forge, project }) => {
      const lspServers = { go: { command: "gopls", extensionToLanguage: { ".go": "go" } } };
      const files = { ...catalog([{ name: "go", source: "./go", lspServers }]), "go/README.md": "Go" };
      forge.repo("acme/market").commit(files);
      forge.repo("acme/outer").commit(under("market", files));
      project.write(under("market", files));

      await declare(project, spec, ...(spec.includes("outer") ? ["--plugin", "go"] : []));

      expect(await delivered(project)).toEqual(["go"]);
    },
  );

  test("of one plugin stand for it", async ({ forge, project }) => {
    forge.repo("acme/one").commit({ ...TWO, ...catalog([{ name: "web", source: "./plugins/web" }]) });
    await declare(project, "acme/one");
    expect(declared(project)).toEqual({ "github.com/acme/one": {} });
    expect(await delivered(project)).toEqual(["web"]);
  });

  test.for([
    ["is one skill", { "SKILL.md": skill("paint") }],
    ["has another name in its manifest", kit("brush")],
  ])("of one plugin lead to its folder if it %s", async ([, files], { forge, project }) => {
    forge.repo("acme/one").commit({ ...catalog([{ name: "paint", source: "./tools/a" }]), ...under("tools/a", files) });
    await declare(project, "acme/one");
    expect(declared(project)).toEqual({ "github.com/acme/one/tools/a": {} });
  });

  test("define a plugin in any agent's spelling, at the folder that exists", async ({ forge, project }) => {
    const entries = [
      { name: "a", source: { type: "local", path: "./a" }, skills: ["./more/a"] },
      { name: "web", source: "./web" },
    ];
    forge.repo("acme/market").commit({
      ".grok-plugin/marketplace.json": json({ metadata: { pluginRoot: "./plugins" }, plugins: entries }),
      "a/more/a/SKILL.md": skill("a"),
      ...under("plugins/web", kit("web")),
    });
    await declare(project, "acme/market", "--all");
    expect(declared(project)).toEqual({ "github.com/acme/market/a#a": {}, "github.com/acme/market/plugins/web": {} });
    expect(await delivered(project)).toEqual(["a", "web"]);
  });

  test("may list a path that the plugin lacks, which is reported", async ({ forge, project }) => {
    const entry = { name: "web", source: "./web", skills: ["./skills/gone"] };
    forge.repo("acme/market").commit({ ...catalog([entry]), "web/skills/a/SKILL.md": skill("a") });
    expect((await project.succeed("add", "acme/market")).stderr).toContain("1 skipped");
    expect(await delivered(project)).toEqual(["a", "skills/gone"]);
  });

  test("at a folder's top give way to the folder's own items", async ({ project }) => {
    const plugins = [{ name: "web", source: "./web" }];
    const files = {
      "marketplace.json": json({ plugins }),
      "skills/a/SKILL.md": skill("a"),
      ...under("web", kit("web")),
    };
    project.write(under("kit", files));
    expect((await declare(project, "./kit")).stderr).toContain("pass --plugin <name> or --all");
    await declare(project, "./kit", "--plugin", "web");
    project.write({
      "list/marketplace.json": json({ plugins: ["a", "b"].map((name) => ({ name, source: `work:x/${name}` })) }),
    });
    expect(await refusal(project, "add", "./list")).toContain("plugins: a, b");
    expect(declared(project)).toEqual({ kit: { path: "kit" }, web: { path: "kit/web" } });
  });

  test("add nothing if one entry is refused, and say why", async ({ forge, project }) => {
    const url = pathToFileURL(forge.repo("acme/private").commit(kit("private")).dir).href;
    const refused = {
      npm: [{ source: "npm", package: "kit" }, "its source is `npm`"],
      file: [{ source: "url", url }, "not a repository on an HTTP or SSH host"],
      up: ["../outside", "not a folder inside"],
      absolute: [join(project.dir, "outside"), "not a folder inside"],
      linked: ["./linked", "not a folder inside"],
      remote: [{ source: "github", repo: "acme/private", path: "../x" }, "not a folder inside"],
    };
    const entries = Object.entries(refused).map(([name, [source]]) => ({ name, source }));
    const files = {
      ...TWO,
      ...catalog([{ name: "web", source: "./plugins/web" }, ...entries]),
      linked: link("../outside"),
    };
    project.write({ ...under("market", files), ...under("outside", kit("outside")) });

    for (const [name, [, reason]] of Object.entries({ ...refused, constructor: [0, "has no plugin `constructor`"] })) {
      expect(await refusal(project, "add", "./market", "--plugin", "web", "--plugin", name)).toContain(reason);
    }
    expect(await refusal(project, "add", "./outside", "--plugin", "web")).toContain("has no catalog");
    expect(project.has("agentpack.toml")).toBe(false);
  });
});

describe("a catalog beside a root manifest", () => {
  const BOTH = { ...TWO, ...kit("root") };
  const CHOICE = /plugins: web, db\nhint: .*--all.*`--subdir \.`/;

  test("wins whatever is cached, unless the root is asked for", async ({ forge, project, user, newUser }) => {
    forge.repo("acme/both").commit(BOTH);
    expect(await refusal(project, "add", "acme/both")).toMatch(CHOICE);

    await declare(project, "acme/both", "--subdir", ".");
    expect(declared(project)).toEqual({ "github.com/acme/both": {} });
    expect((await declare(project, "acme/both")).stderr).toContain("Using plugin github.com/acme/both ");
    const other = user.project("other");
    expect(await refusal(other, "add", "acme/both")).toMatch(CHOICE);
    await declare(other, "root");
    expect(declared(other)).toEqual({ "github.com/acme/both": {} });

    // A teammate has the tree from `sync`, and has never looked at the repository's catalogs.
    const teammate = newUser("teammate");
    const clone = teammate.project();
    clone.write({ "agentpack.toml": project.read("agentpack.toml") });
    await clone.succeed("sync");
    await forge.close();
    expect(await refusal(teammate.project("other"), "add", "acme/both")).toMatch(CHOICE);
  });

  test.for([
    ["its own folder", "acme/kit", { name: "any", source: "./" }],
    ["its own repository", "acme/kit", { name: "any", source: { source: "github", repo: "Acme/Kit" } }],
    ["what it is a fork of", "acme/kit", { name: "root", source: { source: "github", repo: "first/kit" } }],
    ["what it is a clone of, by name", "./kit", { name: "root", source: { source: "github", repo: "first/kit" } }],
    ["what it is a clone of, by address", "./kit", { name: "any", source: { source: "github", repo: "home/kit" } }],
    ["what cannot be added", "./kit", { name: "any", source: { source: "npm", package: "kit" } }],
  ])("gives way if it lists only %s", async ([, spec, entry], { forge, project }) => {
    const manifest = json({ name: "root", repository: "https://github.com/home/kit" });
    const files = { ...kit("root"), ".claude-plugin/plugin.json": manifest, ...catalog([entry]) };
    forge.repo("acme/kit").commit(files);
    project.write(under("kit", files));

    await declare(project, spec);

    expect(declared(project)).toEqual(spec === "./kit" ? { kit: { path: "kit" } } : { "github.com/acme/kit": {} });
    expect(forge.downloads()).toHaveLength(spec === "./kit" ? 0 : 1);
  });

  test.for([
    ["./plugins/web", { web: { path: "kit/plugins/web" } }],
    [{ source: "github", repo: "acme/web" }, { "github.com/acme/web": {} }],
  ])("leads to its sole entry at %j", async ([source, line], { forge, project }) => {
    forge.repo("acme/web").commit(kit("web"));
    project.write(under("kit", { ...BOTH, ...catalog([{ name: "web", source }]) }));

    expect((await declare(project, "./kit")).stderr).toContain("For the package at its root, pass `--subdir .`");

    expect(declared(project)).toEqual(line);
  });
});

describe("a plugin that only its publishing branch fills", () => {
  const listing = (name) => ({ ".claude-plugin/plugin.json": json({ name, skills: [`./skills/${name}`] }) });
  const SOURCE = {
    ...catalog(["web", "db"].map((name) => ({ name, source: `./plugins/${name}` }))),
    ...under("plugins/web", listing("web")),
    ...under("plugins/db", listing("db")),
  };
  const publish = (forge) =>
    forge
      .repo("acme/market")
      .commit(SOURCE)
      .commit({ note: "" }, { branch: "fix" })
      .commit({ ...under("plugins/web", kit("web")), ...under("plugins/db", kit("db")) }, { branch: "marketplace" });

  test.for([
    ["GitHub", ["web"]],
    ["a catalog", ["web"]],
    ["a whole catalog", ["db", "web"]],
    ["a Git URL", ["web"]],
    ["a clone", ["web"]],
  ])("is refused from %s, with a command that works", async ([from, items], { forge, project, user }) => {
    const url = pathToFileURL(publish(forge).dir).href;
    execFileSync("git", ["clone", "--quiet", url, join(user.dir, "clone")], { env: user.env });
    const words = {
      GitHub: ["acme/market/plugins/web"],
      "a catalog": ["acme/market", "--plugin", "web"],
      "a whole catalog": ["acme/market", "--all"],
      "a Git URL": [url, "--subdir", "plugins/web"],
      "a clone": ["../clone/plugins/web"],
    }[from];

    const stderr = await refusal(project, "add", ...words);

    expect(stderr).toMatch(/web` has no items: its manifest lists skills\/web,.*branches: marketplace, fix\n/s);
    expect([project.has("agentpack.toml"), project.has("pack.lock")]).toEqual([false, false]);
    await project.succeed(.../`agentpack (add .*)`/.exec(stderr)[1].split(" "));
    expect(await delivered(project)).toEqual(items);
  });

  test("is left out by --all, and stays if the manifest has it", async ({ project }) => {
    project.write(under("market", { ...SOURCE, ...under("plugins/db", kit("db")) }));
    expect(await refusal(project, "add", "./market/plugins/web")).toContain("hint: Build the package");

    const { stderr } = await declare(project, "./market", "--all");
    expect(stderr).toContain("--all leaves out 1 plugin whose listed files are missing: web.");
    expect(declared(project)).toEqual({ db: { path: "market/plugins/db" } });

    project.write({ "agentpack.toml": '[dependencies]\nweb = { path = "market/plugins/web" }\n' });
    await project.succeed("sync");
    await declare(project, "./market/plugins/web");
  });
});
