import { execFileSync } from "node:child_process";
import { existsSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { sha256 } from "../../src/base/hash.ts";
import { skill, writeFiles } from "../rig/files.ts";
import { requires, test } from "../rig/shop.ts";

const MANIFEST = "agentpack.toml";
const LOCK = "pack.lock";
const NOTES = { "SKILL.md": skill("notes") };
const withoutHashes = (lock) => lock.replace(/content_hash.*\n/g, "").replace(/= \d/, "= 2");

describe("a lock from another writer", () => {
  const SERVER = `\n[[mcp_servers]]\nname = 's'\nsource = '.agents'\nlauncher = 'npm'\nstatus = 'pinned'\ndefinition = 'sha256:${sha256("\0=npx\0\0s\0")}'\nregistry = 'https://registry.example'\n`;
  const TREE = "\n[[mcp_servers.tree]]\npath = 'node_modules/s'\n";

  /** A repository, a folder by its absolute URL on another machine, and a mirror entry. */
  async function foreignLock(forge, shop) {
    forge.repo("acme/kit").commit(NOTES);
    const manifest = `${requires({ kit: "{}", mirrored: "{}" })[MANIFEST]}notes = { path = "notes" }\n`;
    writeFiles(join(shop.home.root, "local/acme/mirrored"), NOTES);
    shop.write({
      "notes/SKILL.md": NOTES["SKILL.md"],
      [MANIFEST]: manifest.replace('mirrored" = {}', 'mirrored" = { path = "./notes" }'),
    });
    const { locked } = (await shop.lock()).packages[2];
    const key = (identity) => sha256(`${identity}\0${locked.commit}`);
    shop.write({ [MANIFEST]: manifest });
    return `# Not our layout.\n${shop.read(LOCK)}`
      .replace(/file:\.\/notes'\n.*\n.*\n/, "agentpack-local:acme/mirrored'\nowner = 'acme'\nrepo = 'mirrored'\n")
      .replace(key("path:./notes"), key("local:acme/mirrored"))
      .replace("file:notes", "file:///elsewhere/notes")
      .replace(key("path:notes"), key("path:/elsewhere/notes"));
  }

  test("stays byte for byte, in each version", async ({ forge, shop }) => {
    const hashed = await foreignLock(forge, shop);
    const versions = [
      withoutHashes(hashed),
      hashed.replace("lockfile_version", "lockfile-version").replaceAll("\n", "\r\n"),
      hashed.replace("= 3", "= 4") + SERVER + TREE,
      `${hashed.replace("= 3", "= 5")}${SERVER}install_scripts = true\n${TREE}`,
    ];
    for (const lock of versions) {
      if (lock.includes(SERVER)) shop.write({ ".agents/mcp.json": '{ "s": { "command": "npx", "args": ["s"] } }' });
      shop.write({ [LOCK]: lock });
      expect((await shop.follow()).packages).toHaveLength(3);
      if (lock.includes("content_hash")) await shop.lock();
      expect(shop.read(LOCK)).toBe(lock);
    }
  });

  test("whose mirror folder changed says how to go on", async ({ forge, shop }) => {
    shop.write({ [LOCK]: await foreignLock(forge, shop) });
    writeFiles(join(shop.home.root, "local/acme/mirrored"), { "more.md": "" });
    await expect(shop.follow()).rejects.toMatchObject({ code: "LOCK_STALE", hint: expect.stringContaining("update") });
    forge.repo("acme/mirrored").commit(NOTES);
    expect(await shop.update("acme/mirrored")).toEqual([expect.stringContaining("moved")]);
  });
});

test("a download gives an unhashed entry no hash when frozen, or when hashes are required", async ({ forge, shop }) => {
  forge.repo("acme/kit").commit(NOTES);
  shop.write(requires({ kit: "{}" }));
  await shop.lock();
  const lock = withoutHashes(shop.read(LOCK));
  shop.write({ [LOCK]: lock });

  rmSync(shop.home.cache, { recursive: true });
  expect((await shop.follow({ frozen: true })).warnings).toMatchObject([{ code: "UNVERIFIED_PACKAGE" }]);
  rmSync(shop.home.cache, { recursive: true });
  shop.env.AGENTPACK_REQUIRE_VERIFIED = "1";
  await expect(shop.follow()).rejects.toMatchObject({ code: "UNVERIFIED" });
  expect(shop.read(LOCK)).toBe(lock);
  expect((await shop.lock()).warnings).toEqual([]);
});

test("frozen names the changes, and offline asks nobody", async ({ forge, shop }) => {
  forge.repo("acme/kit").commit({ "a/SKILL.md": skill("a"), "b/SKILL.md": skill("b") });
  shop.write(requires({ "kit/a": "{}" }));
  await shop.lock();
  shop.write(requires({ "kit/b": "{}" }));

  await expect(shop.follow({ offline: true })).rejects.toMatchObject({ code: "NOT_PINNED" });
  await expect(shop.follow({ frozen: true })).rejects.toMatchObject({
    details: {
      "change 1": "removed github.com/acme/kit/a",
      "change 2": expect.stringContaining("added github.com/acme/kit/b"),
    },
  });
});

test.for([[[]], [["--diff3"]]])("lock mends a merge conflict %j and loses no pin", async ([style], { forge, shop }) => {
  const repo = forge.repo("acme/kit");
  repo.commit(Object.fromEntries([..."abcd"].map((name) => [`${name}/SKILL.md`, skill(name)])), { tag: "v1" });
  const sides = {};
  for (const [side, extra] of Object.entries({ base: {}, ours: { "kit/c": "{}" }, theirs: { "kit/d": "{}" } })) {
    const { head } = repo.commit({ side }, { tag: side });
    shop.write(requires({ "kit/a": "{}", "kit/b": `"${side}"`, ...extra }));
    await shop.update();
    shop.write({ [side]: shop.read(LOCK) });
    sides[side] = head;
  }
  repo.commit({ side: "later" });
  shop.write({
    ...requires({ "kit/a": "{}", "kit/b": '"theirs"', "kit/c": "{}", "kit/d": "{}" }),
    [LOCK]: shop.read("ours"),
  });
  expect(() =>
    execFileSync("git", ["merge-file", ...style, LOCK, "base", "theirs"], { cwd: shop.root, env: shop.env }),
  ).toThrow();
  for (const command of [shop.follow, shop.list, shop.update])
    await expect(command()).rejects.toThrow("a merge conflict");
  forge.requests.length = 0;

  const { packages, changes } = await shop.lock();

  expect(packages.map(({ locked }) => locked.commit)).toEqual([sides.ours, sides.theirs, sides.ours, sides.theirs]);
  expect(changes).toEqual([
    "mended the merge conflict",
    expect.stringMatching(/kit\/a, took our side, \w{7}, over their side/),
    expect.stringMatching(/kit\/b, took their side, \w{7} \(theirs\), over our side/),
  ]);
  expect(forge.requests).toEqual([]);
  expect((await shop.follow({ frozen: true })).changes).toEqual([]);
});

describe("writing both files", () => {
  const addNotes = { edit: () => [{ table: ["dependencies"], key: "notes", value: { path: "notes" } }] };

  test.for([["# Mine.\n"], [undefined]])(
    "a failed second write restores the manifest %j",
    async ([before], { shop }) => {
      shop.write({ "notes/SKILL.md": skill("notes"), ...(before && { [MANIFEST]: before }) });
      // No folder can be made where the link leads.
      shop.write({ taken: "Mine" });
      symlinkSync(`taken/${LOCK}`, join(shop.root, LOCK));

      await expect(shop.follow(addNotes)).rejects.toMatchObject({ code: "EEXIST" });

      expect(existsSync(join(shop.root, MANIFEST)) ? shop.read(MANIFEST) : undefined).toBe(before);
    },
  );

  test.for([MANIFEST, LOCK])("%s edited meanwhile is kept, and nothing is written", async (file, { shop }) => {
    const files = { [MANIFEST]: "", [LOCK]: "lockfile_version = 2\n" };
    shop.write({ "notes/SKILL.md": skill("notes"), ...files });

    await expect(shop.follow(addNotes, () => shop.write({ [file]: "# Mine.\n" }))).rejects.toMatchObject({
      code: "PROJECT_CHANGED",
    });

    expect({ [MANIFEST]: shop.read(MANIFEST), [LOCK]: shop.read(LOCK) }).toEqual({ ...files, [file]: "# Mine.\n" });
  });
});
