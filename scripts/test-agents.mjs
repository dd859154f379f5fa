// Installs the pinned agents, then runs their tests with no network but loopback. Arguments go to vitest.
import { join } from "node:path";
import { exitWith, installThenIsolate } from "./isolation.mjs";
import { loadTypeScript } from "./load-typescript.mjs";
import { root } from "./support.mjs";

const vitest = join(root, "node_modules", "vitest", "vitest.mjs");
const install = async () => (await loadTypeScript("test/agents/rig/install.ts")).installAgents();

if (process.argv[2] === "--install-only") await install();
else {
  await installThenIsolate(install, (args) => {
    const filters = process.env.AGENTS_LATEST && args.length === 0 ? ["matrix"] : args;
    exitWith(process.execPath, [vitest, "run", "--config", "test/agents/vitest.config.ts", ...filters]);
  });
}
