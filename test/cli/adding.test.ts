import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parse } from "smol-toml";
import { describe, expect } from "vitest";
import { catalog, commits, declare, declared, delivered, kit, refusal, SHARED, TWO, under } from "../rig/adding.ts";
import { writeFiles } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";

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
