import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { removeTree } from "../../src/base/files.ts";
import { ARTIFACT_MANIFEST } from "../../src/features/build/listed-files.ts";
import { reserveFolder } from "../../src/features/build/publish.ts";
import { listFiles, scratchDirectory, writeFiles } from "../rig/files.ts";

test.each([
  ["before the new root arrived", {}, "old"],
  ["before its repository moved over", { [`out/${ARTIFACT_MANIFEST}`]: "", "out/new": "" }, "new"],
])("a build that was killed %s loses nothing", (_, arrived, kept) => {
  const old = `.previous-out.${spawnSync(process.execPath, ["--version"]).pid}-abc.tmp`;
  const left = Object.fromEntries([".git/HEAD", ARTIFACT_MANIFEST, "old"].map((file) => [`${old}/${file}`, ""]));
  const dir = writeFiles(scratchDirectory(), { ...left, ...arrived });
  onTestFinished(() => removeTree(dir));

  reserveFolder(join(dir, "out"), "--output", []);

  expect(listFiles(dir)).toEqual([".git/HEAD", ARTIFACT_MANIFEST, kept].map((file) => `out/${file}`).sort());
});
