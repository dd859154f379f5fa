import { join } from "node:path";
import { expect } from "vitest";
import { refuseUnsafeLinks } from "../../src/ops/install-settings.ts";
import { link, writeFiles } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";

test("the destination of a whole-file template is checked before anything is asked", ({ scratch }) => {
  writeFiles(scratch, { "keys.json": link("package.json"), "package.json": "{}" });
  const request = { site: { scope: "project", workspace: scratch } };
  const plan = { request, wholeFiles: [{ destination: { path: join(scratch, "keys.json") } }] };
  expect(() => refuseUnsafeLinks({ plan })).toThrow("a link to another file");
});
