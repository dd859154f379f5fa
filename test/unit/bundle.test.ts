import { gunzipSync, gzipSync } from "node:zlib";
import { Header } from "tar";
import { expect, test } from "vitest";
import { sha256 } from "../../src/base/hash.ts";
import { packBundle, unpackBundle } from "../../src/ops/env/bundle.ts";
import { findObstacles } from "../../src/ops/env/portability.ts";

const manifest = { path: "agentpack.toml", text: "[dependencies]\n" };
const lock = { path: "pack.lock", text: "lock" };
const index = (changes = {}) => ({
  path: "bundle.json",
  text: JSON.stringify({
    schema_version: 1,
    files: { "agentpack.toml": sha256(manifest.text), "pack.lock": sha256(lock.text) },
    ...changes,
  }),
});

function archive(...entries) {
  const blocks = entries.flatMap(({ text = "", ...fields }) => {
    const header = Buffer.alloc(512);
    new Header({ type: "File", size: text.length, ...fields }).encode(header);
    return [header, Buffer.from(text.padEnd(Math.ceil(text.length / 512) * 512, "\0"))];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]));
}
const sound = (...more) => archive(index(), manifest, lock, ...more);

test("files come out of a bundle as they went in", async () => {
  const files = await unpackBundle(sound());
  expect([...files].map(([path, bytes]) => ({ path, text: String(bytes) }))).toEqual([manifest, lock]);
  files.set("contract.json", Buffer.alloc(512, 0xff));
  expect(await unpackBundle(await packBundle(files))).toEqual(files);
});

test.for([
  ["`../pack.lock` does not belong", () => sound({ path: "../pack.lock" })],
  ["`/pack.lock` does not belong", () => sound({ path: "/pack.lock" })],
  ["`notes.md` does not belong", () => sound({ path: "notes.md" })],
  ["not a regular file", () => sound({ path: "contract.json", type: "SymbolicLink", linkpath: "pack.lock" })],
  ["not a regular file", () => sound({ path: "contract.json", type: "Link", linkpath: "pack.lock" })],
  ["pack.lock twice", () => sound(lock)],
  ["contract.json is over 4 MiB", () => sound({ path: "contract.json", text: "x".repeat(2 ** 22 + 1) })],
  ["a file over 4 MiB", () => gzipSync(Buffer.alloc(21 * 2 ** 20))],
  ["contract.json does not match", () => sound({ path: "contract.json", text: "{}" })],
  ["pack.lock does not match", () => archive(index(), manifest, { ...lock, text: "other" })],
  ["`schema_version`", () => archive(index({ schema_version: 2 }), manifest, lock)],
  ["no pack.lock", () => archive(index(), manifest)],
  ["no bundle.json", () => archive(manifest, lock)],
  ["not a complete gzip", () => sound().subarray(0, -9)],
  ["cut short", () => gzipSync(gunzipSync(sound()).subarray(0, -1024))],
  ["not a valid tar", () => gzipSync("x".repeat(1024))],
  ["compressed twice", () => gzipSync(sound())],
])("a bundle is refused: %s", async ([reason, make]) => {
  await expect(unpackBundle(make())).rejects.toThrow(reason);
});

const local = (line) => `[mcp.servers.s]\ncommand = "node"\n${line}`;
const remote = (line) => `[mcp.servers.s]\nurl = "https://acme.example"\n${line}`;
const obstaclesIn = (text) => findObstacles(new Map([["agentpack.toml", Buffer.from(text)]]));

test.for([
  ['dependencies.a = { path = "a" }', "a folder of this machine"],
  ['dependencies.a = { git = "file:///srv/a" }', "a folder of this machine"],
  ['dependencies.a = { git = "https://me:hunter2@acme.example/a" }', "a login"],
  [local('args = ["--root=/srv/a"]'), "an absolute path in `args`"],
  [local("cwd = 'C:\\tools'"), "an absolute path in `cwd`"],
  [local('env = { LEVEL = "hunter2" }'), "an inline value in `env` (LEVEL)"],
  [local('env = { A = "${A:-hunter2}" }'), "an inline value"],
  [local('args = ["--token", "hunter2"]'), "a credential in `args`"],
  [remote('headers = { Authorization = "Bearer hunter2" }'), "a credential in `headers`"],
  [remote('oauth = { client_secret = "hunter2" }'), "a credential in `oauth`"],
  ['mcp.servers.s.url = "https://acme.example?api_key=hunter2"', "a credential in `url`"],
  ["\n# was TOKEN=hunter2", "a credential on line 2"],
])("export refuses %s", ([text, obstacle]) => {
  expect(obstaclesIn(text)).toEqual([expect.stringContaining(obstacle)]);
  expect(obstaclesIn(text).join()).not.toContain("hunter2");
});

test.for([
  local('args = ["./a/b.js", "@acme/server", "https://acme.example/a", "${HOME}/a"]\nenv = { TOKEN="${TOKEN}" }'),
  remote('headers = { Authorization="Bearer ${TOKEN}" }'),
  'dependencies.a = { git = "git@acme.example:a/b.git" }',
])("export accepts %s", (text) => {
  expect(obstaclesIn(text)).toEqual([]);
});
