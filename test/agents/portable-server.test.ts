// Where a server of a plugin in the Agent Plugins format starts, and what it is told.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { markdown } from "../rig/files.ts";
import { portablePlugin } from "../rig/portable-plugin.ts";
import { eachAgent } from "./rig/fixtures.ts";
import { callMcp, waitForServers } from "./rig/script.ts";
import { toyServerSource } from "./rig/toy-server.ts";

const SERVER = `process.env.TOY_ROOT = process.env.PLUGIN_ROOT;
process.env.TOY_DATA = process.env.PLUGIN_DATA;
${toyServerSource()}`;

eachAgent((test, driver) => {
  test.for(["launched", "ejected"])(
    "a portable plugin's server starts in its root, %s",
    async (how, { forge, project, agentIn }) => {
      // Gemini's driver approves an ejected project by its subagents.
      forge.repo("acme/kit").commit({ ...portablePlugin(SERVER), "agents/a.md": markdown({ description: "A" }, "A") });
      await project.succeed("add", "acme/kit", "--no-sync");
      const agent = await agentIn(project);
      const script = [waitForServers, callMcp("toy", "report")];
      const { args, env, approve } = driver.ejected ?? {};
      if (how === "ejected") {
        await project.succeed("eject", driver.id);
        await approve?.({ agent, project });
      }

      const run = await (how === "ejected"
        ? agent.plain("Hello", { script, args, env })
        : agent.launch("Hello", { script }));

      const reported = (name) => new RegExp(`${name}=([^\\n"\\\\]+)`).exec(run.toolResults.at(-1))?.[1];
      expect(existsSync(join(reported("cwd"), "plugin.json"))).toBe(true);
      expect(reported("TOY_ROOT")).toBe(reported("cwd"));
      expect(existsSync(reported("TOY_DATA"))).toBe(true);
    },
  );
});
