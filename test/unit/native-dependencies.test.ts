import { expect, onTestFinished, test } from "vitest";
import { checkDependencies } from "../../src/agents/claude/dependencies.ts";
import { checkPiPackage } from "../../src/agents/pi/package-check.ts";
import { removeTree } from "../../src/base/files.ts";
import { json, scratchDirectory, writeFiles } from "../rig/files.ts";
import { treeOf } from "../rig/tree.ts";

const INVALID = "NATIVE_DEPENDENCY_INVALID";
const marketplace = (fields) => ({ ".claude-plugin/marketplace.json": json({ name: "own", ...fields }) });
const pkg = (fields) => ({ files: { "package.json": json(fields) } });
const ask = { pi: { extensions: ["./node_modules/@acme/ask/extensions"] }, dependencies: { "@acme/ask": "1" } };

test.each([
  [{ dependencies: ["notes", "lint@shared", { name: "vault", version: "~2.1.0", marketplace: "shared" }] }, []],
  [{ dependencies: { notes: "1" } }, [INVALID]],
  ...[
    "",
    "a@",
    "@b",
    "a@b@c",
    "a@^1.2",
    "a b",
    3,
    null,
    {},
    { name: "a", version: "soon" },
    { name: "a", version: 1 },
  ].map((entry) => [{ dependencies: [entry] }, [INVALID]]),
  [{ dependencies: ["a@shared", "b@shared"], files: marketplace() }, ["NATIVE_CROSS_MARKETPLACE"]],
  [{ dependencies: ["a@own", "b"], files: marketplace() }, []],
  [{ dependencies: ["a@shared"], files: marketplace({ allowCrossMarketplaceDependenciesOn: ["shared"] }) }, []],
  [{ tags: ["kit--v0.9.0"] }, ["NATIVE_TAG_MISSING"]],
  [{ tags: ["kit--v0.9.0", "kit--v1.0.0"] }, []],
  [{ tags: ["other--v0.9.0"] }, []],
  [pkg(ask), ["NATIVE_PI_NOT_BUNDLED"]],
  [pkg({ pi: ask.pi, bundledDependencies: ["@acme/ask"] }), ["NATIVE_PI_NOT_BUNDLED"]],
  [pkg({ ...ask, bundledDependencies: ["@acme/ask"] }), []],
  [pkg({ ...ask, bundleDependencies: true }), []],
  [pkg({ keywords: ["pi-package"], dependencies: { typebox: "1" } }), ["NATIVE_PI_HOST_DEPENDENCY"]],
  [pkg({ dependencies: { typebox: "1" } }), []],
  [pkg({ pi: { packages: [] } }), ["NATIVE_PI_PACKAGES_FIELD"]],
  [{ files: { "package.json": "{" } }, ["BUILD_INVALID_SOURCE"]],
])("%j gives %j", ({ dependencies, files = {}, tags }, codes) => {
  const dir = scratchDirectory();
  onTestFinished(() => removeTree(dir));
  const found = [];
  const build = {
    identity: { name: "kit", version: "1.0.0", fields: { dependencies } },
    source: treeOf(writeFiles(dir, files)),
    report: ({ code }) => found.push(code),
  };

  checkDependencies(build, tags);
  checkPiPackage(build);

  expect(found).toEqual(codes);
});
