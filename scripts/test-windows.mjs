// Installs Node for Windows, then runs test/windows under Wine with no network but loopback. Arguments go to vitest.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { exitWith, installThenIsolate } from "./isolation.mjs";
import { loadTypeScript } from "./load-typescript.mjs";
import { fail, root } from "./support.mjs";

if (spawnSync("wine", ["--version"]).error)
  fail("This needs Wine. On Debian: apt-get install --no-install-recommends wine wine64");

const vitest = join(root, "node_modules", "vitest", "vitest.mjs");
await installThenIsolate(
  async () => (await loadTypeScript("test/windows/rig/node.ts")).installWindowsNode(),
  (args) => exitWith(process.execPath, [vitest, "run", "--config", "test/windows/vitest.config.ts", ...args]),
);
