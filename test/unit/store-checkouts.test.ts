// Windows is simulated by the settings that Git has there: `core.fileMode`, `core.symlinks` and `core.autocrlf`.
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { mayBeTracked } from "../../src/base/checkouts.ts";
import { isCurrent } from "../../src/base/stamps.ts";
import { executable, link, writeFiles } from "../rig/files.ts";
import { test as base, contentsOf } from "../rig/store.ts";

const FILES = {
  ".gitattributes": "*.bat eol=crlf\n",
  "kit/SKILL.md": "one\ntwo\n",
  "kit/run": executable("#!\n"),
  "kit/same": link("run"),
  "kit/dos.txt": "committed\r\nso\r\n",
  "kit/go.bat": "a\nb\n",
  "kit/image": "\0\r\n",
};
const WINDOWS = ["core.fileMode=false", "core.symlinks=false", "core.autocrlf=true"];

/** `clone(name, settings)` checks the project out. `read(known, env)` takes its `kit`; an empty PATH has no Git. */
const test = base.extend({
  clone: ({ forge, machine, user }, use) => {
    const repo = forge.repo("acme/shop").commit(FILES);
    const env = { ...user.env, AGENTPACK_HOME: join(user.dir, "agentpack"), GIT_CONFIG_NOSYSTEM: "1" };
    mkdirSync(machine.root);
    return use((name, settings = []) => {
      const dir = join(machine.root, name);
      const git = (...args) => execFileSync("git", args, { env, stdio: "pipe" });
      git("clone", repo.dir, dir, ...settings.flatMap((setting) => ["-c", setting]));
      // A clone finds out about modes by itself.
      if (settings === WINDOWS) {
        git("-C", dir, "config", "--replace-all", "core.fileMode", "false");
        chmodSync(join(dir, "kit/run"), 0o644);
      }
      async function read(known, more, options) {
        const source = { type: "path", dir: `${name}/kit` };
        const { tree, commit } = await machine.open({ ...env, ...more }).snapshot("kit", source, known, options);
        return { pin: { commit, contentHash: tree.contentHash }, files: contentsOf(tree), stamps: tree.stamps };
      }
      return { dir, read, git: (...args) => git("-C", dir, ...args) };
    });
  },
});

test("a committed folder reads the same on Windows, and beside ignored files", async ({ clone, machine, user }) => {
  const linux = await clone("linux").read(undefined, { PATH: "" });
  writeFiles(user.home, { ".config/git/ignore": ".DS_Store\n.idea/" });
  const windows = clone("windows", WINDOWS);
  writeFiles(windows.dir, { "kit/.DS_Store": "x", "kit/.idea/a.xml": "x", "kit/d/Thumbs.db": "x" });

  const { pin, files, stamps } = await windows.read();

  expect(pin).toEqual(linux.pin);
  expect(files).toMatchObject({ "SKILL.md": "one\ntwo\n", same: "x:#!\n", "go.bat": "a\r\nb\r\n" });
  expect(machine.warnings).toEqual([]);
  windows.git("add", "--renormalize", ".");
  expect(stamps.every(isCurrent)).toBe(true);
});

test("edits and new files count, as they will once they are committed", async ({ clone }) => {
  const [linux, windows] = [clone("linux"), clone("windows", WINDOWS)];
  const before = await windows.read();
  // This line end falls between two chunks of the read.
  const long = "x".repeat(2 ** 20 - 1);
  writeFiles(linux.dir, { "kit/SKILL.md": "edited\n", "kit/new.md": `${long}\n` });
  writeFiles(windows.dir, { "kit/SKILL.md": "edited\r\n", "kit/new.md": `${long}\r\n` });

  const after = await windows.read(before.pin);

  expect(after.files["SKILL.md"]).toBe("edited\n");
  expect(after.pin).toEqual((await linux.read()).pin);
});

test("a folder locks the same before and after it is committed", async ({ clone }) => {
  const { dir, read, git } = clone("windows", WINDOWS);
  git("rm", "-r", "--cached", "kit");
  writeFiles(dir, { ".git/info/exclude": "*.log", "kit/d/a.log": "x", "kit/d/a.md": "a\r\n" });
  const before = await read();
  git("add", "kit");
  expect((await read()).pin).toEqual(before.pin);
});

test("build output that only the user ignores is named, and a folder ignored whole is taken", async ({
  clone,
  machine,
}) => {
  const { dir, read, git } = clone("linux");
  writeFiles(dir, { ".git/info/exclude": "dist/", "kit/dist/server.js": "built" });
  expect((await read()).files).not.toHaveProperty(["dist/server.js"]);
  expect(machine.warnings).toEqual([expect.stringMatching(/ignore: dist\/server.js.*git add --force/)]);

  git("rm", "-r", "--cached", "kit");
  writeFiles(dir, { ".git/info/exclude": "kit/" });
  expect((await read()).files).toHaveProperty(["dist/server.js"]);
});

test("an entry that was locked from the disk's own bytes stays", async ({ clone }) => {
  const { dir, read } = clone("windows", WINDOWS);
  writeFiles(dir, { ".git/info/exclude": "dist/", "kit/dist/server.js": "built" });
  const old = await read(undefined, { PATH: "" });
  expect(old.files).toMatchObject({ "SKILL.md": "one\r\ntwo\r\n", "dist/server.js": "built" });
  expect(await read(old.pin)).toMatchObject({ pin: old.pin, files: old.files });
});

test("an entry that was locked from the disk's own execute bits stays", async ({ clone }) => {
  const { dir, read, git } = clone("mounted");
  git("config", "core.fileMode", "false");
  chmodSync(join(dir, "kit/SKILL.md"), 0o755);
  const old = await read(undefined, { PATH: "" });
  expect(await read(old.pin)).toMatchObject({ pin: old.pin, files: old.files });
  expect((await read(old.pin, {}, { rehash: true })).files["SKILL.md"]).toBe("one\ntwo\n");
});

test("a binary file that `eol=lf` covers by mistake stays whole, as in a clone", async ({ clone }) => {
  const { dir, read } = clone("linux");
  writeFiles(dir, { ".gitattributes": "* text eol=lf" });
  expect((await read()).files.image).toBe("\0\r\n");
});

test("a folder that poses as a repository has no program run", async ({ clone, user }) => {
  const { dir, read, git } = clone("linux");
  const ran = join(user.home, "ran");
  const config = `[core]
    repositoryformatversion = 1
    bare = false
    worktree = .
    fsmonitor = touch ${ran}
    [extensions]
    partialClone = origin
    [remote "origin"]
    url = ${dir}
    uploadpack = touch ${ran}`;
  // Unlike `.git`, all of these can be committed. The index names a file that Git would have to fetch.
  git("read-tree", "--index-output=kit/index", "HEAD");
  writeFiles(join(dir, "kit"), { HEAD: "ref: refs/heads/main\n", "objects/a": "", "refs/a": "", config });

  await read();
  expect(existsSync(ran)).toBe(false);
  mayBeTracked(join(dir, "kit"), ["SKILL.md"], user.env);
  expect(existsSync(ran)).toBe(false);
});

test("a checkout that is incomplete, or that Git refuses, is named when it would change the lock", async ({
  clone,
  forge,
  machine,
}) => {
  const { dir, read, git } = clone("linux");
  const whole = await read();
  for (const path of ["kit/lent", "other"])
    git("update-index", "--add", "--cacheinfo", `160000,${"c".repeat(40)},${path}`);
  writeFiles(dir, { "kit/big.bin": forge.lfs("content") });

  const { pin } = await read(whole.pin);
  await read(pin);
  expect(machine.warnings.splice(0)).toEqual([
    expect.stringMatching(/submodules.*\(lent\).*git submodule update/),
    expect.stringMatching(/\(big.bin\).*git lfs pull/),
  ]);

  writeFiles(dir, { ".git/config": "[", "kit/big.bin": "content" });
  await read(pin);
  expect(machine.warnings).toEqual([expect.stringContaining("Git cannot read its checkout")]);
});

describe("on Windows, where Git cannot say", () => {
  /** Only what looks at the platform from now on takes it for Windows. */
  async function onWindows(work) {
    const { platform } = process;
    Object.defineProperty(process, "platform", { value: "win32" });
    return work().finally(() => Object.defineProperty(process, "platform", { value: platform }));
  }

  test("locked scripts are found by their first line", async ({ clone, machine, user }) => {
    const { pin, files } = await clone("linux").read();
    const { dir, read } = clone("unzipped");
    rmSync(join(dir, ".git"), { recursive: true });
    chmodSync(join(dir, "kit/run"), 0o644);
    const env = { AGENTPACK_HOME: join(user.dir, "windows") };
    for (const rehash of [false, true])
      expect(await onWindows(() => read(pin, env, { rehash }))).toMatchObject({ pin, files });
    expect(machine.warnings).toEqual([]);
  });

  test("a folder that differs from the lock names the missing Git", async ({ clone, machine }) => {
    const { pin } = await clone("linux").read();
    const { read } = clone("windows", WINDOWS);
    await onWindows(() => read(pin, { PATH: "" }));
    expect(machine.warnings).toEqual([expect.stringMatching(/`git` is not on PATH.*Install Git/)]);
  });
});
