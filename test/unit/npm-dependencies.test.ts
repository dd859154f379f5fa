import { expect, test } from "vitest";
import { json, plugin } from "../rig/files.ts";
import { readFiles } from "../rig/package.ts";

const integrity = "sha512-AAAA";
const WANTS = { dependencies: { a: "^1.0.0" } };
const entry = (fields) => ({ version: "1.0.0", resolved: "https://other.example/x.tgz", integrity, ...fields });
const npmLock = (packages, root = WANTS) => json({ lockfileVersion: 3, packages: { "": root, ...packages } });
const bunLock = (packages, fields) => json({ lockfileVersion: 1, workspaces: { "": WANTS }, packages, ...fields });
const withA = (fields) => ({ "package-lock.json": npmLock({ "node_modules/a": entry(fields) }) });
const read = (files, manifest = WANTS) => readFiles(plugin("kit", { "package.json": json(manifest), ...files })).npm;

const NEEDS = {
  dependencies: { "@s/b": "2", alias: "npm:@s/real@1", inside: "1" },
  optionalDependencies: { mac: "1" },
  peerDependencies: { peer: "1", tool: "1", absent: "1" },
};

test.each([
  [
    "package-lock.json",
    npmLock({
      "node_modules/a": entry({ ...NEEDS, peerDependenciesMeta: { tool: { optional: true } } }),
      "node_modules/a/node_modules/@s/b": entry({ version: "2.0.0" }),
      "node_modules/a/node_modules/inside": { version: "1.0.0", inBundle: true },
      "node_modules/@s/b": entry({ dev: true }),
      "node_modules/alias": entry({ name: "@s/real" }),
      "node_modules/mac": entry({ os: ["darwin"] }),
      "node_modules/peer": entry({ dependencies: { a: "1" } }),
      "node_modules/tool": { resolved: "git+ssh://git.example/tool", dev: true },
    }),
  ],
  [
    "bun.lock",
    bunLock({
      a: ["a@1.0.0", "", { ...NEEDS, optionalPeers: ["tool"] }, integrity],
      "a/@s/b": ["@s/b@2.0.0", "https://other.example/x.tgz", {}, integrity],
      "a/inside": ["inside@1.0.0", "", { bundled: true }, integrity],
      "@s/b": ["@s/b@1.0.0", "", {}, integrity],
      alias: ["@s/real@1.0.0", "", {}, integrity],
      mac: ["mac@1.0.0", "", { os: "darwin" }, integrity],
      peer: ["peer@1.0.0", "", { dependencies: { a: "1" } }, integrity],
      tool: ["tool@github:acme/tool#abc", {}, "abc"],
    }).replace(/\n}$/, ",\n}"),
  ],
])("%s gives the production entries, and no host", (lockfile, text) => {
  const common = { version: "1.0.0", integrity };
  expect(read({ [lockfile]: text })).toEqual({
    names: ["a"],
    lockfile,
    tree: [
      { path: "node_modules/a", ...common },
      { path: "node_modules/a/node_modules/@s/b", version: "2.0.0", integrity },
      { path: "node_modules/alias", ...common, resolved: "@s/real/-/real-1.0.0.tgz" },
      { path: "node_modules/mac", ...common, optional: true, os: ["darwin"] },
      { path: "node_modules/peer", ...common },
    ],
  });
});

test.each([
  ["only development ones", withA(), { devDependencies: WANTS.dependencies }],
  ["a shipped node_modules", { ...withA(), "node_modules/a/index.js": "" }, WANTS],
  ["a start script that installs", withA(), { ...WANTS, scripts: { start: "bun install --silent && bun s.ts" } }],
])("there is nothing to install with %s", (_title, files, manifest) => {
  expect(read(files, manifest)).toBeUndefined();
});

const URL = "https://other.example/x.tgz";

test.each([
  ["package.json has no lockfile", {}],
  ["yarn.lock is a kind of lockfile", { "yarn.lock": "" }],
  ["not of lockfile version 2 or 3", { "package-lock.json": json({ lockfileVersion: 1 }) }],
  ["not valid JSON", { "package-lock.json": "{" }],
  ["no fitting `a`", { "package-lock.json": npmLock({}) }],
  ["no fitting `a`", withA(), { dependencies: { a: "^2.0.0" } }],
  ["no fitting `b`", withA({ dependencies: { b: "1" } })],
  ["no integrity for `a`", withA({ integrity: undefined })],
  ["takes `a` from Git", withA({ resolved: "git+ssh://git.example/a" })],
  ["takes `a` from Git", withA({ resolved: "../a", link: true })],
  [
    "takes `b` from Git",
    {
      "package-lock.json": npmLock({
        "node_modules/a": entry({ resolved: undefined, dependencies: { b: URL } }),
        "node_modules/b": entry(),
      }),
    },
  ],
  ["takes `a` from Git", { "bun.lock": bunLock({ a: ["a@workspace:packages/a"] }) }],
  [
    "patches `a`",
    { "bun.lock": bunLock({ a: ["a@1.0.0", "", {}, integrity] }, { patchedDependencies: { "a@1.0.0": "p" } }) },
  ],
  ["invalid package name `../b`", withA({ dependencies: { "../b": "1" } })],
  ["invalid name or version", withA({ version: "1.0.0/../../x" })],
])("the problem is: %s", (cause, files, manifest = WANTS) => {
  const { tree, problem } = read(files, manifest);
  expect(tree).toBeUndefined();
  expect(problem).toContain(cause);
  expect(problem).toContain("; ask the package's author to ");
});

test("a lockfile that fits wins over one that was left behind", () => {
  const files = { "package-lock.json": npmLock({}), "bun.lock": bunLock({ a: ["a@1.0.0", "", {}, integrity] }) };
  expect(read(files)).toMatchObject({ lockfile: "bun.lock", tree: [{ path: "node_modules/a" }] });
});
