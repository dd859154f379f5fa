import { execFileSync, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { basic } from "../rig/company-network.ts";
import { executable, json, link, writeFiles } from "../rig/files.ts";
import { FAULTS, startForge } from "../rig/forge.ts";
import { test as base, contentsOf, github, tarball } from "../rig/store.ts";

const NO_GIT = { PATH: "" };
const gitmodules = (urls) =>
  Object.entries(urls)
    .map(([path, url]) => `[submodule "${path}"]\npath = ${path}\nurl = ${url}\n`)
    .join("");

/**
 * `take(path, options)` builds a folder of the head of `acme/kit`, on a machine with an empty cache. With `surveys`,
 * it first looks for catalogs, as `add` does.
 */
const test = base.extend({
  take: ({ forge, machine, user }, use) => {
    let homes = 0;
    return use(
      async (
        path,
        { via = "github", url = `${forge.url}/acme/kit.git`, hash, formerHash, env, commit, surveys } = {},
      ) => {
        const home = join(user.dir, `home-${homes++}`);
        const store = machine.open({ ...user.env, GIT_CONFIG_NOSYSTEM: "1", AGENTPACK_HOME: home, ...env });
        const source = via === "git" ? { type: "git", url, path } : { ...github("acme/kit"), path };
        const pin = {
          module: "kit",
          source,
          commit: commit ?? forge.repo("acme/kit").head,
          contentHash: hash,
          formerHash,
        };
        if (surveys) await store.overview(source, pin.commit);
        const [{ tree }] = await store.trees([pin]);
        return { files: contentsOf(tree), hash: tree.contentHash, scheme: /tree-(.*):/.exec(tree.contentHash)[1] };
      },
    );
  },
});

test.for([
  ["github", false],
  ["git", true],
])("%s gives what export-ignore hides, with filters %s", async ([via, filters], { forge, machine, take }) => {
  forge.allowsFilters = filters;
  forge.repo("acme/kit").commit({
    ".gitattributes": ".gitattributes export-ignore\nscripts/ export-ignore\n",
    "p/SKILL.md": "s",
    "p/scripts/go": executable("#!"),
  });
  const taken = await take("p", { via, surveys: true });
  expect(taken).toMatchObject({ scheme: "clone-v1", files: { "scripts/go": "x:#!" } });
  expect(await take("p", { via, hash: taken.hash })).toEqual(taken);
  expect(machine.warnings).toEqual([]);
});

test("without Git, the archive is taken with a warning, and its hash stays valid", async ({ forge, machine, take }) => {
  forge.repo("acme/kit").commit({ ".gitattributes": ".* export-ignore", "SKILL.md": "s", ".hidden": "h" });
  const old = await take("", { env: NO_GIT });
  expect(old).toMatchObject({ scheme: "v1" });
  expect(machine.warnings).toEqual([expect.stringMatching(/may lack files.*Install Git/)]);

  for (const via of ["github", "git"]) expect(await take("", { via, hash: old.hash })).toEqual(old);
  const { hash } = await take("");
  await expect(take("", { hash, env: NO_GIT })).rejects.toMatchObject({ code: "GIT_MISSING" });
  await expect(take("", { formerHash: hash, env: NO_GIT })).rejects.toThrow("may lose the files that only a clone has");
});

test("export-subst is not applied, so a push leaves the hash true", async ({ forge, take }) => {
  const kit = forge.repo("acme/kit").commit({ ".gitattributes": "version export-subst", version: "$Format:%D$" });
  const commit = kit.head;
  const [old, taken] = [await take("", { env: NO_GIT }), await take("")];
  // Git here would fill in other names than the host did.
  forge.allowsFilters = true;
  expect(await take("", { hash: old.hash })).toEqual(old);
  kit.commit({ other: "x" });

  expect(taken.files.version).toBe("$Format:%D$");
  expect(await take("", { commit, hash: taken.hash })).toEqual(taken);
  await expect(take("", { commit, hash: old.hash })).rejects.toMatchObject({
    hint: expect.stringContaining("export-subst"),
  });
});

test("a package that attributes leave alone keeps its old hash, whatever the user's settings", async ({
  forge,
  user,
  take,
}) => {
  writeFiles(user.home, { ".gitconfig": "[core]\nautocrlf = true\neol = crlf" });
  forge.repo("acme/kit").commit({
    ".gitattributes": "* text=auto\ntests export-ignore\n*.md export-subst\n*.bat eol=crlf ident",
    "p/SKILL.md": "a\n",
    "p/go.bat": "$Id$\n",
    "tests/a": "a",
  });
  const archived = await take("p", { env: NO_GIT });
  expect(archived).toMatchObject({ scheme: "v1", files: { "go.bat": expect.stringMatching(/^\$Id: \w{40} \$\r\n$/) } });
  for (const via of ["github", "git"]) expect(await take("p", { via })).toEqual(archived);
});

test.for([true, false])(
  "checking an archive costs one small request, with filters %s",
  async (filters, { forge, machine, take }) => {
    forge.allowsFilters = filters;
    forge.repo("acme/kit").commit({ "a.b": randomBytes(20_000), "a/b": executable("#!"), "a-b/é": link("../a.b") });
    await take("", { env: NO_GIT, surveys: true });
    expect(forge.requests.map((path) => /refs|archive|upload-pack$/.exec(path)[0]).sort()).toEqual([
      "archive",
      "refs",
      "upload-pack",
    ]);
    expect(forge.bytesSent).toBeLessThan(25_000);
    expect(machine.warnings).toEqual([]);
  },
);

test.for(["github", "git"])("%s fetches only a folder, its links and its catalog", async (via, { forge, take }) => {
  forge.allowsFilters = true;
  forge.repo("acme/kit").commit({
    ".claude-plugin/marketplace.json": json({ plugins: [{ name: "p", source: "./p" }] }),
    "p/shared": link("../alias/docs"),
    alias: link("shared"),
    "shared/docs/a.md": "a",
    big: randomBytes(300_000),
  });
  const { files, scheme } = await take("p", { via, surveys: true });
  expect(files).toMatchObject({ "shared/a.md": "a", ".claude-plugin/plugin.json": expect.stringContaining('"p"') });
  expect(scheme).toBe("resolved-v1");
  expect(forge.bytesSent).toBeLessThan(10_000);
});

test("a host that allows filters but no single files gives the whole commit", async ({ forge, user, take }) => {
  forge.allowsFilters = true;
  // In this version of the protocol, Git's own server is such a host.
  writeFiles(user.home, { ".gitconfig": "[protocol]\nversion = 0" });
  forge.repo("acme/kit").commit({ "p/SKILL.md": "s", "p/a": link("../a"), a: "a", big: randomBytes(20_000) });
  expect((await take("p", { via: "git" })).files).toEqual({ "SKILL.md": "s", a: "a" });
  expect(Math.floor(forge.bytesSent / 20_000)).toBe(1);
});

test("the archive stands in for a Git that fails after its fetch", async ({ forge, machine, user, take }) => {
  forge.allowsFilters = true;
  forge.repo("acme/kit").commit({ "p/SKILL.md": "s" });
  // So does Git for Windows, if any file of the commit has a name such as `aux.c`.
  const git = `#!/bin/sh\ncase "$*" in *" archive "*) exit 128;; esac\nexec ${user.bin}/git "$@"\n`;
  writeFiles(user.dir, { "failing/git": executable(git) });
  const env = { PATH: join(user.dir, "failing") };
  expect((await take("p", { env })).files).toEqual({ "SKILL.md": "s" });
  expect(machine.warnings).toEqual([]);
});

test("where a mirror's archive and Git give different files, a hash from either stays true", async ({
  forge,
  take,
}) => {
  forge.allowsFilters = true;
  forge.repo("acme/kit").commit({ "p/SKILL.md": "s\n" });
  forge.fail(
    /archive/,
    FAULTS.body(() => tarball([{ path: "top/p/SKILL.md", content: "s\r\n" }])),
  );
  const old = await take("p", { env: NO_GIT });
  expect(await take("p", { hash: old.hash })).toEqual(old);
  const cloned = await take("");
  expect(await take("", { hash: cloned.hash })).toEqual(cloned);
});

test("a commit of a billion files is refused before it is listed", async ({ forge, take }) => {
  const { dir, head } = forge.repo("acme/kit").commit({ a: "a" });
  const git = (input, ...args) => execFileSync("git", ["--git-dir", dir, ...args], { input, encoding: "utf8" }).trim();
  let tree = `${head}^{tree}`;
  for (let depth = 0; depth < 3; depth++) {
    const id = git("", "rev-parse", tree);
    tree = git(Array.from({ length: 1000 }, (_, name) => `40000 tree ${id}\t${name}\n`).join(""), "mktree");
  }
  const commit = git("", "-c", "user.name=a", "-c", "user.email=a@acme.example", "commit-tree", "-m", "many", tree);
  git("", "update-ref", "refs/heads/main", commit);
  const env = { AGENTPACK_MAX_REPOSITORY_FILES: "100" };
  await expect(take("", { via: "git", commit, env })).rejects.toMatchObject({ limit: "repositoryFiles" });
});

describe("submodules", () => {
  test("they come at their recorded commits", async ({ forge, machine, take }) => {
    const deep = forge.repo("other/deep").commit({ d: "deep", ".gitattributes": "* export-ignore" }).head;
    const lent = forge.repo("acme/lent");
    const commit = lent.commit({
      "s/SKILL.md": "recorded",
      ".gitmodules": gitmodules({ "s/deep": "git@github.com:other/deep.git" }),
      "s/deep": { commit: deep },
    }).head;
    lent.commit({ "s/SKILL.md": "newer" });
    forge.repo("acme/kit").commit({
      ".gitmodules": gitmodules({ "p/lent": "../lent.git", vendor: "../lent", unused: "../none.git" }),
      "p/lent": { commit },
      "p/linked": link("../vendor/s/SKILL.md"),
      vendor: { commit },
      unused: { commit },
    });

    const taken = await take("p");

    expect(taken.files).toMatchObject({ "lent/s/SKILL.md": "recorded", "lent/s/deep/d": "deep", linked: "recorded" });
    expect(taken.scheme).toBe("clone-sub-v1");
    expect((await take("vendor/s", { via: "git", surveys: true })).files).toMatchObject({ "SKILL.md": "recorded" });
    expect(machine.warnings).toEqual([]);
  });

  test.for([
    ["SUBMODULES", "0"],
    ["SUBMODULE_DEPTH", "0"],
    ["PACKAGE_FILES", "2"],
    ["REPOSITORY_FILES", "2"],
  ])("past the limit on %s, they are left out with a warning", async ([name, value], { forge, machine, take }) => {
    const commit = forge.repo("acme/lent").commit({ a: "a", b: "b" }).head;
    forge.repo("acme/kit").commit({ ".gitmodules": gitmodules({ lent: "../lent" }), lent: { commit } });
    expect(await take("", { env: { [`AGENTPACK_MAX_${name}`]: value } })).toMatchObject({ scheme: "v1" });
    expect(machine.warnings).toEqual([expect.stringMatching(`lacks its submodules.*AGENTPACK_MAX_${name} `)]);
  });

  test("one that adds no file to the package is not locked", async ({ forge, take }) => {
    const commit = forge.repo("acme/lent").commit({ a: "a" }).head;
    forge
      .repo("acme/kit")
      .commit({ "p/SKILL.md": "s", ".gitmodules": gitmodules({ ".agents": "../lent" }), ".agents": { commit } });
    expect(await take("p")).toMatchObject({ scheme: "v1" });
  });

  test("a file in one that is out of reach is not said to be absent", async ({ forge, machine, user }) => {
    const files = { ".gitmodules": gitmodules({ lent: "../none" }), lent: { commit: "c".repeat(40) } };
    const { head } = forge.repo("acme/kit").commit(files);
    const found = machine.open(user.env).packageRootAbove(github("acme/kit/lent/SKILL.md"), head);
    await expect(found).rejects.toMatchObject({
      code: "REPOSITORY_NOT_FOUND",
      message: expect.stringContaining("acme/none"),
    });
  });

  test("one with an address that a catalog may not have is named, and not fetched", async ({
    forge,
    machine,
    take,
  }) => {
    const { head: commit, dir } = forge.repo("acme/lent").commit({ secret: "x" });
    const urls = { a: `file://${dir}`, b: dir, c: "ext::x", d: "../../../lent", e: "--upload-pack=x", f: "" };
    const links = Object.fromEntries(Object.keys(urls).map((path) => [path, { commit }]));
    const kit = forge
      .repo("acme/kit")
      .commit({ "SKILL.md": "s", ".gitmodules": gitmodules({ ...urls, g: "../lent.git" }), ...links });
    expect(Object.keys((await take("")).files)).toEqual([".gitmodules", "SKILL.md"]);
    expect(machine.warnings).toEqual(Object.keys(urls).map((path) => expect.stringContaining(`submodule \`${path}\``)));

    kit.commit({ g: { commit } });
    expect(await take("", { via: "git", url: `file://${kit.dir}` })).toMatchObject({ scheme: "v1" });
  });

  test("a login stays with its host, and a locked submodule must arrive", async ({
    scratch,
    forge,
    machine,
    take,
    onTestFinished,
  }) => {
    const host = await startForge(join(scratch, "host"));
    onTestFinished(() => host.close());
    const [far, near] = [host, forge].map((each) => each.repo("acme/lent").commit({ a: "a" }).head);
    const urls = { far: `${host.url}/acme/lent.git`, near: "../lent.git" };
    forge.repo("acme/kit").commit({ ".gitmodules": gitmodules(urls), far: { commit: far }, near: { commit: near } });
    forge.login = basic("me:secret");
    const options = { via: "git", url: `${forge.url.replace("//", "//me:secret@")}/acme/kit.git` };
    const { hash, files } = await take("", options);
    expect(files).toMatchObject({ "far/a": "a", "near/a": "a" });

    host.login = forge.login;
    await expect(take("", { ...options, hash })).rejects.toThrow(/locked with its submodules \(far, near\)/);
    expect(await take("", options)).toMatchObject({ scheme: "v1" });
    expect(machine.warnings).toEqual([expect.stringMatching(/lacks its submodules \(far, near\)/)]);
    expect(host.logins.filter(Boolean)).toEqual([]);
  });
});

describe.skipIf(spawnSync("git-lfs", ["version"]).status !== 0)("Git LFS, where it is installed", () => {
  test("one lock gives the same bytes with and without it, or a refusal", async ({ forge, machine, user, take }) => {
    const pointer = forge.lfs("content");
    const files = { ".gitattributes": "*.bin filter=lfs -text", "p/a.bin": pointer, "p/sample.txt": pointer };
    const kit = forge.repo("acme/kit").commit({ ...files, "unused.bin": pointer.replace(/:\w/, ":0") });
    const without = await take("p");
    const refused = take("p", { hash: without.hash.replace("v1", "clone-lfs-v1") });
    await expect(refused).rejects.toMatchObject({ message: expect.stringContaining("a.bin"), hint: "Install Git LFS" });

    user.useTools("git-lfs");
    const taken = await take("p");

    expect(taken).toMatchObject({ scheme: "clone-lfs-v1", files: { "a.bin": "content", "sample.txt": pointer } });
    expect(await take("p", { via: "git", hash: taken.hash })).toEqual(taken);
    expect(await take("p", { via: "git", hash: without.hash })).toEqual(without);
    kit.commit({ "p/gone.bin": pointer.replace(/:\w{4}/, ":0000") });
    expect(await take("p")).toMatchObject({ scheme: "v1" });
    expect(machine.warnings.at(-1)).toMatch(/lacks its Git LFS files \(p\/a.bin, p\/gone.bin\)/);
  });

  test("a `file:` repository gives its files too", async ({ forge, user, take }) => {
    user.useTools("git-lfs");
    const pointer = forge.lfs("content");
    const { dir } = forge.repo("acme/kit").commit({ ".gitattributes": "*.bin filter=lfs", "a.bin": pointer });
    const [id, first, second] = /(\w\w)(\w\w)\w{60}/.exec(pointer);
    writeFiles(dir, { [`lfs/objects/${first}/${second}/${id}`]: "content" });
    expect((await take("", { via: "git", url: `file://${dir}` })).files["a.bin"]).toBe("content");
  });

  test("a pointer that understates its size is no way past the limits", async ({ forge, machine, user, take }) => {
    user.useTools("git-lfs");
    const pointer = forge.lfs("x".repeat(2000)).replace("size 2000", "size 1");
    forge.repo("acme/kit").commit({ ".gitattributes": "*.bin filter=lfs", "a.bin": pointer });
    expect((await take("", { env: { AGENTPACK_MAX_FILE_BYTES: "1KB" } })).files["a.bin"]).toBe(pointer);
    expect(machine.warnings).toEqual([expect.stringContaining("lacks its Git LFS files (a.bin)")]);
  });
});
