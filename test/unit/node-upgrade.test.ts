// An upgrade removes the folder of the Node that was written down. The installers' folders are simulated.
import { spawnSync } from "node:child_process";
import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { findNode, lastingNode } from "../../src/base/node-path.ts";
import { executable, REPOSITORY, writeFiles } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";

test.for([
  ["Homebrew", "Cellar/node@22/22.1.0", "Cellar/node@22/22.2.0", "opt/node@22"],
  ["Snap", "snap/node/100", "snap/node/101", "snap/node/current"],
])("%s's link is written down, and found again", ([, old, next, link], { scratch }) => {
  const nodeIn = (folder) => join(scratch, folder, "bin", "node");
  writeFiles(scratch, { [`${old}/bin/node`]: executable(""), [`${next}/bin/node`]: executable("") });
  mkdirSync(join(scratch, "opt"));
  symlinkSync(join(scratch, next), join(scratch, link));

  expect([old, next].map(nodeIn).map(lastingNode)).toEqual([nodeIn(old), nodeIn(link)]);
  expect(findNode(nodeIn(old), {})).toBe(nodeIn(old));
  rmSync(join(scratch, old), { recursive: true });
  expect(findNode(nodeIn(old), {})).toBe(nodeIn(link));
});

test("a process whose Node is gone takes the one on PATH", ({ scratch }) => {
  writeFiles(scratch, { "shims/node": executable("") });

  expect(findNode("/gone/node", { PATH: join(scratch, "shims") })).toBe(join(scratch, "shims/node"));
  expect(findNode("/gone/node", { PATH: scratch })).toBeUndefined();
});

test.for([
  ["nothing is gone", [], "old v/node old v/cli.cjs"],
  ["Node is gone, as with nvm or fnm", ["old v/node"], "new v/node old v/cli.cjs"],
  ["Node is gone, and only a shim is left, as with Volta", ["old v/node", "new v"], "shims/node old v/cli.cjs"],
  ["agentpack went with its Node", ["old v"], "new v/agentpack"],
])("the service starts when %s", ([, removed, started], { scratch }) => {
  const program = executable('#!/bin/sh\necho "$0 $* $SECRET"');
  writeFiles(scratch, {
    ...Object.fromEntries(
      ["old v/node", "old v/cli.cjs", "new v/node", "new v/agentpack", "shims/node"].map((path) => [path, program]),
    ),
    shell: executable('#!/bin/sh\necho Welcome\nSECRET=s PATH="$HOME/new v:$PATH" exec "$4"'),
  });
  for (const path of removed) rmSync(join(scratch, path), { recursive: true });
  const env = { HOME: scratch, SHELL: join(scratch, "shell"), PATH: `${scratch}/old v:${scratch}/shims` };
  const words = [join(REPOSITORY, "src/gateway/service/start.sh"), `${scratch}/old v/node`, `${scratch}/old v/cli.cjs`];

  const { stdout } = spawnSync("/bin/sh", [...words, "$(serve)"], { env, encoding: "utf8" });

  expect(stdout.replaceAll(`${scratch}/`, "")).toBe(`${started} $(serve) \n`);
});
