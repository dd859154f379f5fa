import { join } from "node:path";
import { expect } from "vitest";
import { markdown, plugin, writeFiles } from "../rig/files.ts";
import { eachAgent } from "./rig/fixtures.ts";
import { delegate } from "./rig/script.ts";

eachAgent(
  (test) => {
    test("a subagent gets each line of a long always-on rule once", async ({ agent, project, user }) => {
      const lines = Array.from({ length: 500 }, (_, bed) => `Water flower bed number ${bed} before the sun is up.`);
      const kit = plugin("kit", {
        "rules/beds.md": markdown({ alwaysApply: true }, lines.join("\n")),
        "agents/gardener.md": markdown({ name: "gardener", description: "Gardens" }, "You garden."),
      });
      writeFiles(join(user.dir, "kit"), kit);
      await project.succeed("add", "../kit");

      const run = await agent.launch("Hello", { script: [delegate("gardener", "Tend the garden")] });

      const { text } = run.of("gardener")[0];
      expect(lines.filter((line) => text.split(line).length !== 2).length).toBe(0);
    });
  },
  ["claude", "codex", "copilot"],
);
