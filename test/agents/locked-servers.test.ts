// Locked npm servers, started by a real agent for a teammate whose caches are empty.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { json, writeFiles } from "../rig/files.ts";
import { checkOut, installedModules, publishServer, serverManifest } from "../rig/locked-server.ts";
import { eachAgent } from "./rig/fixtures.ts";
import { installationOf } from "./rig/install.ts";
import { publishInstallation, REAL_SERVERS } from "./rig/real-servers.ts";
import { callMcp, waitForServers } from "./rig/script.ts";
import { toyServerSource } from "./rig/toy-server.ts";

const TOY = `#!/usr/bin/env node
import { writeFileSync } from "node:fs";
import dep from "dep";
writeFileSync(process.env.HOME + "/started", "");
process.env.TOY_DEP = dep;
${toyServerSource()}`;
const OTHER_CODE = { "index.js": 'module.exports = "other"' };
const ADDON = {
  "index.js": 'module.exports = require("./build/Release/addon.node")',
  "binding.gyp": json({ targets: [{ target_name: "addon", sources: ["addon.c"] }] }),
  "addon.c": `#include <node_api.h>
NAPI_MODULE_INIT() { napi_value text; napi_create_string_utf8(env, "native", NAPI_AUTO_LENGTH, &text); return text; }`,
};
const REPORT = { script: [waitForServers, callMcp("toy", "report")] };

eachAgent(
  (base) => {
    const test = base.extend({
      /** Locks the project, and gives a fresh checkout of it with the agent. */
      handOver: ({ project, registry, newUser, agentIn }, use) =>
        use(async (files) => {
          project.write(files);
          await project.succeed("lock");
          const clone = checkOut(project, registry.serve(newUser("teammate")));
          return { clone, user: clone.user, agent: await agentIn(clone) };
        }),
    });

    test("the locked dependency runs, past a newer one and past an edit", async ({ registry, handOver }) => {
      publishServer(registry, TOY, { type: "module" });
      const { agent, user } = await handOver(serverManifest());
      registry.publish({ name: "dep", version: "1.1.0", files: OTHER_CODE });

      expect((await agent.launch("Hello", REPORT)).toolResults.at(-1)).toContain("TOY_DEP=locked");

      await registry.close();
      writeFiles(join(installedModules(user), "dep"), OTHER_CODE);
      expect((await agent.launch("Hello", REPORT)).toolResults.at(-1)).toContain("TOY_DEP=locked");
    });

    test.for(["dep", "srv"])("nothing runs once %s is republished", async (name, { registry, handOver }) => {
      publishServer(registry, TOY, { type: "module" });
      const { agent, clone, user } = await handOver(serverManifest());
      registry.republish({ name, files: { ...OTHER_CODE, "cli.js": TOY } });

      const run = await agent.launch("Hello");

      expect(run.stderr).toContain(`${name}@1.0.0 from the registry does not match pack.lock`);
      expect(existsSync(join(user.home, "started"))).toBe(false);
      expect(await clone.run("sync")).toMatchObject({ exitCode: 1 });
    });

    test("published servers start from the lock with no registry", async ({ registry, handOver }) => {
      publishInstallation(registry, installationOf(REAL_SERVERS));
      const server = (name, ...args) =>
        `[mcp.servers.${name}]\ncommand = "npx"\nargs = ${JSON.stringify(["-y", `@modelcontextprotocol/server-${name}`, ...args])}\n`;
      const { agent, clone } = await handOver({ "agentpack.toml": server("memory") + server("filesystem", ".") });
      await clone.succeed("sync");
      await registry.close();
      const entities = [{ name: "REMEMBERED", entityType: "note", observations: [] }];

      const first = await agent.launch("Hello", {
        script: [
          waitForServers,
          callMcp("memory", "create_entities", { entities }),
          callMcp("filesystem", "list_directory", { path: clone.dir }),
        ],
      });
      const second = await agent.launch("Hello", { script: [waitForServers, callMcp("memory", "read_graph")] });

      expect(first.toolResults.at(-1)).toContain("pack.lock");
      expect(second.toolResults.at(-1)).toContain("REMEMBERED");
    });

    test("a native addon works once install_scripts names its server", async ({ registry, handOver }) => {
      publishServer(registry, TOY, { type: "module" });
      registry.republish({ name: "dep", files: ADDON });
      const { agent, clone } = await handOver(serverManifest());
      // The compiler is the system's, and the headers are those that come with this Node.
      const env = { PATH: `${agent.env.PATH}:/usr/bin:/bin`, npm_config_nodedir: dirname(dirname(process.execPath)) };

      expect((await agent.launch("Hello", { env })).stderr).toContain('add install_scripts = ["toy"]');

      clone.write(serverManifest({ installScripts: ["toy"] }));
      expect((await agent.launch("Hello", { env, ...REPORT })).toolResults.at(-1)).toContain("TOY_DEP=native");
    });
  },
  ["claude"],
);
