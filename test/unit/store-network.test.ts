import { randomBytes } from "node:crypto";
import { gunzipSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, onTestFinished, vi } from "vitest";
import { staysInside } from "../../src/pipeline/store/content-hash.ts";
import { FAULTS } from "../rig/forge.ts";
import { contentsOf, github, pin, tarball, test } from "../rig/store.ts";

const KIT = github("acme/kit");
const COMMIT = "c".repeat(40);
const ARCHIVE = tarball([
  { path: "top/SKILL.md", content: "skill" },
  { path: "top/d/big", content: randomBytes(60_000) },
]);

function fetchKit({ forge, machine }, env = {}, archive = ARCHIVE) {
  forge.publish("acme/kit", { commit: COMMIT, archive });
  return machine.open(env).trees([pin("acme/kit", COMMIT)]);
}

test("refs are peeled, and kept for 15 minutes", async ({ forge, machine }) => {
  const repo = forge.repo("acme/kit");
  const first = repo.commit({ a: "1" }, { tag: "v1" }).head;
  const topic = repo.commit({ a: "2" }, { branch: "__proto__" }).head;
  const expected = {
    head: first,
    branches: new Map(Object.entries({ main: first })).set("__proto__", topic),
    tags: new Map().set("v1", first),
  };
  expect(await machine.open().refs(KIT)).toEqual(expected);

  const second = repo.commit({ a: "3" }).head;
  expect(await machine.open().refs(KIT)).toEqual(expected);
  expect(await machine.open().refs(KIT, { fresh: true })).toMatchObject({ head: second });

  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 16 * 60_000);
  onTestFinished(() => clock.mockRestore());
  forge.fail(/refs/, FAULTS.status(429, { "retry-after": "3600" }), 2);
  const third = repo.commit({ a: "4" }).head;
  expect(await machine.open().refs(KIT)).toMatchObject({ head: second });
  expect(machine.warnings).toEqual([expect.stringMatching(/429; using the branches and tags/)]);
  await expect(machine.open().refs(KIT, { fresh: true })).rejects.toThrow("429");
  expect(await machine.open().refs(KIT)).toMatchObject({ head: third });
});

test.for([
  ["a refusal", FAULTS.status(401), "REPOSITORY_NOT_FOUND"],
  ["a sign-in page", FAULTS.status(200, { "content-type": "text/html" }), "REPOSITORY_NOT_FOUND"],
  ["a list that stops early", FAULTS.body((body) => body.subarray(0, -10)), "BAD_ANSWER"],
])("%s is no list of refs", async ([, fault, code], { forge, machine }) => {
  forge.publish("acme/kit", { commit: COMMIT });
  forge.fail(/refs/, fault);
  await expect(machine.open().refs(KIT)).rejects.toMatchObject({ code });
});

test("an abbreviated commit is expanded, by the one download that it needs anyway", async ({ forge, machine }) => {
  const repo = forge.repo("acme/kit");
  const old = repo.commit({ a: "1" }).head;
  const tip = repo.commit({ a: "2" }).head;
  const store = machine.open();

  expect(await store.expandCommit(KIT, tip.slice(0, 7))).toBe(tip);
  expect(await store.expandCommit(KIT, old.slice(0, 7))).toBe(old);
  expect(contentsOf((await store.trees([pin("acme/kit", old)]))[0].tree)).toEqual({ a: "1" });
  expect(forge.downloads()).toHaveLength(1);
  expect(await store.expandCommit(KIT, "0000000")).toBeUndefined();
});

test("an archive of another commit is refused", async ({ forge, machine }) => {
  const { head } = forge.repo("acme/other").commit({ a: "1" });
  forge.fail(/kit/, FAULTS.redirect(`/acme/other/archive/${head}.tar.gz`));
  await expect(fetchKit({ forge, machine })).rejects.toThrow(`it holds ${head}`);
});

test.for([
  ["a server error", FAULTS.status(503)],
  ["a rate limit", FAULTS.status(429, { "retry-after": "0" })],
  ["a dropped connection", FAULTS.reset],
  ["a download that is cut off", FAULTS.cut],
  ["a redirect", FAULTS.redirect(`/acme/kit/archive/${COMMIT}.tar.gz`)],
])("%s is got over", async ([, fault], { forge, machine }) => {
  forge.fail(/archive/, fault, 1);
  const [{ tree }] = await fetchKit({ forge, machine });
  expect(tree.entries).toMatchObject([{ size: 5 }, { size: 60_000 }]);
  expect(machine.stored()).toHaveLength(1);
});

const IMPATIENT = { AGENTPACK_HTTP_TIMEOUT: "0.2" };
const rewritten = (change) => FAULTS.body((body) => gzipSync(change(gunzipSync(body))));
test.for([
  [/no commit/, 1, FAULTS.status(404)],
  [/status 500/, 3, FAULTS.status(500)],
  [/timed out: no answer/, 3, FAULTS.silence, IMPATIENT],
  [/timed out: the download stalled/, 3, FAULTS.stall, IMPATIENT],
  [/redirects without end/, 11, FAULTS.redirect("again.tar.gz")],
  [/not HTTPS/, 1, FAULTS.redirect("file:///archive")],
  [/truncated/, 1, FAULTS.body((body) => body.subarray(0, -4))],
  [/truncated/, 1, rewritten((tar) => tar.subarray(0, 1024))],
  [/checksum failure/, 1, rewritten((tar) => tar.fill("x", 1024, 1030))],
  [/not valid gzip/, 1, FAULTS.body(() => "text")],
  [/refused: .* sign-in page/, 1, FAULTS.body(() => "\n<!DOCTYPE html>")],
])("a failed download says %s after %i requests", async ([message, requests, fault, env], { forge, machine }) => {
  forge.fail(/archive/, fault);
  await expect(fetchKit({ forge, machine }, env)).rejects.toThrow(message);
  expect(forge.downloads()).toHaveLength(requests);
  expect(machine.stored()).toEqual([]);
});

test("a TLS failure says so, and a mirror's login stays out of it", async ({ forge, machine }) => {
  const mirror = forge.url.replace("http://", "https://me:secret@");
  const error = await fetchKit({ forge, machine }, { AGENTPACK_GITHUB_URL: mirror }).catch((thrown) => thrown);
  expect(error.code).toBe("TLS");
  expect(error.message).not.toContain("secret");
});

test.for([
  ["REPOSITORY_FILES", 1],
  ["REPOSITORY_BYTES", "59KB"],
  ["PACKAGE_FILES", 1],
  ["PACKAGE_BYTES", 60_004],
  ["FILE_BYTES", 59_999],
  ["PATH_DEPTH", 1],
  ["PATH_LENGTH", 7],
])("the limit on %s is kept", async ([name, value], { forge, machine }) => {
  await expect(fetchKit({ forge, machine }, { [`AGENTPACK_MAX_${name}`]: String(value) })).rejects.toMatchObject({
    hint: expect.stringContaining(name),
  });
  expect(machine.stored()).toEqual([]);
});

test.for([
  [/escapes/, { path: "top/../../x" }],
  [/escapes/, { path: "/top/x" }],
  [/escapes/, { path: "top/..\\..\\x" }],
  [/outside its top folder/, { path: "other/x" }],
  [/`a` twice/, { path: "top/a" }],
  [/`a` twice/, { path: "top/a/b" }],
  [/neither a file/, { path: "top/b", type: "Link", linkpath: "top/a" }],
  [/neither a file/, { path: "top/b", type: "FIFO" }],
])("an archive is refused: %s for %j", async ([message, entry], { forge, machine }) => {
  await expect(fetchKit({ forge, machine }, {}, tarball([{ path: "top/a" }, entry]))).rejects.toThrow(message);
  expect(machine.stored()).toEqual([]);
});

test("nothing is written through a link", async ({ forge, machine }) => {
  const archive = tarball([
    { path: "top/l", type: "SymbolicLink", linkpath: "d" },
    { path: "top/l/x", content: "below" },
    { path: "top/d/y", content: "y" },
  ]);
  const [{ tree }] = await fetchKit({ forge, machine }, {}, archive);
  expect(contentsOf(tree)).toEqual({ l: "-> d", "d/y": "y" });
});

test("a kept link only climbs at its start, and no higher than the package", () => {
  const targets = fc.array(fc.constantFrom("..", ".", "", "a", "c:", "\\", "..."), { maxLength: 6 });
  const property = fc.property(fc.nat(3), targets, (depth, parts) => {
    if (!staysInside({ type: "link", path: `${"d/".repeat(depth)}l`, target: parts.join("/") })) return;
    const steps = parts.filter((part) => part !== "" && part !== ".");
    expect(steps.slice(0, steps.lastIndexOf("..") + 1).every((step) => step === "..")).toBe(true);
    expect(steps.lastIndexOf("..")).toBeLessThan(depth);
    expect(parts.join("/")).not.toMatch(/^\/|^c:|\\/);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
