import { rmSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { expect } from "vitest";
import { json, plugin, skill } from "../rig/files.ts";
import { requires, test } from "../rig/shop.ts";

const short = (text) => text.replaceAll("github.com/acme/", "");
const pins = ({ packages }) => packages.map(({ module, locked }) => `${short(module)}@${locked.ref}`).join(" ");
const TAGS = ["v1.0.0", "v1.1.0", "v2.0.0"];

/** `lib` has the tags above, the tag `stable` and the branch `next`. */
function publishLib(forge) {
  const lib = forge.repo("acme/lib");
  for (const tag of [...TAGS, "stable"]) lib.commit({ "SKILL.md": skill("lib", tag) }, { tag });
  return lib.commit({ note: "" }, { branch: "next" });
}

/** The project asks for `lib` first; `far` asks for it two levels down, when it is already pinned. */
function askTwice(forge, shop, mine, theirs) {
  const { head } = publishLib(forge);
  forge.repo("acme/near").commit(requires({ far: "{}" }));
  forge.repo("acme/far").commit(requires({ lib: theirs.replace("COMMIT", head) }));
  shop.write(requires({ lib: mine, near: "{}" }));
  return head;
}

test.for([
  ["{}", '"next"', "next", "ref next, required by far, wins over the default branch, required by agentpack.toml"],
  ['{ branch = "next" }', '{ tag = "v1.0.0" }', "v1.0.0", "wins over branch next"],
  ['"next"', '"stable"', "stable", "wins over ref next"],
  ['"v2.0.0"', '"^1"', "v1.1.0", "wins over ref v2.0.0"],
  ['"^1"', '"COMMIT"', "COMMIT", "wins over version ^1"],
  ['">=1"', '"<1.1"', "v1.0.0", undefined],
  ['"v1.0.0"', '{ tag = "v1.0.0" }', "v1.0.0", undefined],
])("%s and a later %s give %s, and then need no network", async ([mine, theirs, ref, warning], { forge, shop }) => {
  const head = askTwice(forge, shop, mine, theirs);
  expect(pins(await shop.lock())).toBe(`lib@${ref.replace("COMMIT", head)} near@HEAD far@HEAD`);
  expect(shop.said.map(short).filter((line) => line.includes("wins over"))).toEqual(
    warning ? [expect.stringContaining(warning)] : [],
  );

  forge.requests.length = 0;
  expect((await shop.follow({ frozen: true, offline: ref !== "stable" })).changes).toEqual([]);
  await shop.list();
  expect(shop.said.join()).not.toContain("behind");
  expect(forge.requests).toEqual([]);
});

test.for([
  ['"v1.0.0"', '"v2.0.0"', "ref v1.0.0", "ref v2.0.0"],
  ['"stable"', '"v2.0.0"', "ref stable", "ref v2.0.0"],
  ['{ branch = "main" }', '"next"', "branch main", "ref next"],
  ['"^1"', '"^2"', "version ^1", "version ^2"],
])("%s and %s conflict", async ([mine, theirs, first, second], { forge, shop }) => {
  askTwice(forge, shop, mine, theirs);
  await expect(shop.lock()).rejects.toThrow(
    `agentpack.toml requires ${first}, but github.com/acme/far requires ${second}`,
  );
});

test("the walk is breadth first, survives a cycle, and reads only dependencies", async ({ forge, shop, newShop }) => {
  const junk = `${requires({ "kit/c": "{}", b: "{}" })["agentpack.toml"]}[modes.x]\nbase = 1\n`;
  forge.repo("acme/b").commit(requires({ "kit/d": "{}" }));
  forge.repo("acme/a").commit({ "agentpack.toml": junk });
  forge
    .repo("acme/kit")
    .commit({ "c/agentpack.toml": requires({ a: "{}" })["agentpack.toml"], "d/SKILL.md": skill("d") });
  const manifest = requires({ b: "{}", a: "{}" });
  shop.write(manifest);

  expect(pins(await shop.lock())).toBe("b@HEAD a@HEAD kit/d@HEAD kit/c@HEAD");
  expect(forge.downloads()).toHaveLength(3);
  expect(
    (await shop.list()).map(({ locked, requiredBy }) => short(`${locked.module} ${locked.direct} ${requiredBy}`)),
  ).toEqual(["a true agentpack.toml,kit/c", "b true agentpack.toml,a", "kit/c false a", "kit/d false b"]);

  const teammate = newShop("teammate");
  teammate.write(manifest);
  await teammate.lock();
  expect(teammate.read("pack.lock")).toBe(shop.read("pack.lock"));

  shop.write(requires({ b: "{}" }));
  expect(pins(await shop.follow())).toBe("b@HEAD kit/d@HEAD");
});

test("what a superseded commit required is dropped, with its failures", async ({ forge, shop }) => {
  forge
    .repo("acme/a")
    .commit({ "SKILL.md": skill("a") }, { tag: "v1.0.0" })
    .commit(requires({ b: '"nope"', c: '"nope"' }));
  forge.repo("acme/c").commit({ "SKILL.md": skill("c") });
  forge.repo("acme/b").commit(requires({ a: '"^1"' }));
  shop.write(requires({ a: "{}", b: `"${forge.repo("acme/b").head}"` }));
  expect((await shop.lock()).packages.map(({ module }) => short(module))).toEqual(["a", "b"]);
});

test("requirements that undo each other end in an error", async ({ forge, shop }) => {
  forge
    .repo("acme/a")
    .commit({ "SKILL.md": skill("a") }, { tag: "v1.0.0" })
    .commit(requires({ b: "{}" }));
  forge.repo("acme/b").commit(requires({ a: '"^1"' }));
  shop.write(requires({ a: "{}" }));
  await expect(shop.lock()).rejects.toThrow("never settle");
});

test.for([
  [
    'x = { path = "../x" }',
    { message: expect.stringContaining("of `github.com/acme/a`: line 2, column 1: `dependencies.x` has a `path`") },
  ],
  ['x = { git = "FILE:///x" }', { message: expect.stringContaining("has a `file:` URL") }],
  ['"github.com/acme/b" = "nope"', { code: "REF_NOT_FOUND", details: { "required by": "github.com/acme/a" } }],
  ['"github.com/acme/b/nope" = {}', { code: "PACKAGE_NOT_FOUND", details: { "required by": "github.com/acme/a" } }],
])("a package that requires %s is refused", async ([line, error], { forge, shop }) => {
  forge.repo("acme/b").commit({ "SKILL.md": skill("b") });
  forge.repo("acme/a").commit({ "agentpack.toml": `[dependencies]\n${line}\n` });
  shop.write(requires({ a: "{}" }));
  await expect(shop.lock()).rejects.toMatchObject(error);
});

test("update moves the named pins, an indirect one too", async ({ forge, shop }) => {
  const repos = [
    forge.repo("acme/a").commit(requires({ b: "{}" })),
    forge.repo("acme/b").commit({ "SKILL.md": skill("b") }),
  ];
  shop.write(requires({ a: "{}" }));
  await shop.lock();
  for (const repo of repos) repo.commit({ note: "" });

  expect(await shop.update("Acme/b")).toEqual([expect.stringContaining("moved github.com/acme/b ")]);
  expect(await shop.update()).toEqual([expect.stringContaining("moved github.com/acme/a ")]);
  expect(await shop.update("acme/a")).toEqual([]);
  await expect(shop.update("acme/c")).rejects.toMatchObject({ code: "NOT_A_DEPENDENCY" });
});

test("a plugin shadows the skills below it at its own commit", async ({ forge, shop }) => {
  const files = { "web/.claude-plugin/plugin.json": json({ name: "web" }) };
  for (const path of ["web/skills/a", "web/skills/b", "website"]) files[`${path}/SKILL.md`] = skill("s");
  forge.repo("acme/kit").commit(files, { tag: "v1" }).commit(plugin("kit"));
  shop.write(requires({ "kit/web/skills/a": "{}", "kit/web/skills/b": '"v1"', "kit/website": "{}", "kit/web": "{}" }));

  const state = await shop.lock();

  expect(pins(state)).toBe("kit/web/skills/b@v1 kit/website@HEAD kit/web@HEAD");
  expect((await shop.list()).map(({ shadowedBy }) => shadowedBy)).toEqual([
    undefined,
    "github.com/acme/kit/web",
    undefined,
    undefined,
  ]);
});

test("a Git dependency and a catalog entry are locked as version 5, without the login", async ({ forge, shop }) => {
  const lib = publishLib(forge);
  const entries = ["one", "two"].map((name) => ({ name, source: "./", strict: false, skills: [`./${name}`] }));
  forge.repo("acme/kit").commit({
    ".claude-plugin/marketplace.json": json({ name: "kit", plugins: entries }),
    "one/SKILL.md": skill("one"),
    "two/SKILL.md": skill("two"),
  });
  const url = `${forge.url}/acme/lib.git`;
  shop.write({
    "agentpack.toml": `${requires({ "kit#one": "{}", "kit/two": "{}" })["agentpack.toml"]}
      lib = { git = "${url.replace("//", "//me:secret@")}", version = "^1" }
      near = { git = "${pathToFileURL(lib.dir)}" }`,
  });

  expect(pins(await shop.lock())).toBe("kit#one@HEAD kit/two@HEAD lib@v1.1.0 near@HEAD");
  const lock = shop.read("pack.lock");
  expect(lock).toMatch(/^lockfile_version = 5\n.*\nplugin = 'one'\n.*\nref = 'v1.1.0'\n/s);
  expect(lock).toContain(`url = '${url}'`);
  expect(lock + shop.said.join()).not.toContain("secret");

  rmSync(lib.dir, { recursive: true });
  expect((await shop.follow({ frozen: true, offline: true })).changes).toEqual([]);
});
