import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { expect, vi } from "vitest";
import { holdsLinks } from "../../src/base/links.ts";
import { test } from "../rig/fixtures.ts";

test("trying whether a disk holds links leaves nothing behind, also with Node 24.9's rmSync", ({ scratch }) => {
  const { rmSync } = fs;
  const spy = vi
    .spyOn(fs, "rmSync")
    .mockImplementation((path, options) => fs.existsSync(path) && rmSync(path, options));
  syncBuiltinESMExports();
  try {
    expect(holdsLinks(scratch)).toBe(true);
  } finally {
    // Test files share their modules.
    spy.mockRestore();
    syncBuiltinESMExports();
  }

  expect(fs.readdirSync(scratch)).toEqual([]);
});
