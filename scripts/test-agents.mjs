// Installs the pinned agents, then runs their tests with no network but loopback. Arguments go to vitest.
import { join } from "node:path";
import { exitWith, installThenIsolate, loadTypeScript } from "./isolation.mjs";
import { root } from "./support.mjs";

const vitest = join(root, "node_modules", "vitest", "vitest.mjs");
await installThenIsolate(
  async () => (await loadTypeScript("test/agents/rig/install.ts")).installAgents(),
  (args) => exitWith(process.execPath, [vitest, "run", "--config", "test/agents/vitest.config.ts", ...args]),
);
