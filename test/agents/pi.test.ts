import { join } from "node:path";
import { expect } from "vitest";
import { json, markdown, skill, writeFiles } from "../rig/files.ts";
import { hookPackage } from "../rig/staged-hooks.ts";
import { eachAgent } from "./rig/fixtures.ts";

const KIT = hookPackage([["SessionStart", "echo FROM-HOOK"]], {
  "package.json": json({ name: "kit", pi: { extensions: ["./own.ts"] } }),
  "own.ts": `export default (pi: any) => pi.on("before_agent_start", () => ({
    message: { customType: "kit", content: "FROM-EXTENSION", display: false } }));`,
  "skills/lint/SKILL.md": markdown({ name: "lint", description: "FROM-SKILL" }, "Lint."),
  "rules/tabs.md": markdown({ alwaysApply: true }, "FROM-RULE"),
});

eachAgent(
  (test) => {
    test("in an ejected project, all arrives once, and a launch needs no trust", async ({ user, project, agent }) => {
      writeFiles(join(user.dir, "kit"), KIT);
      project.write({ ".agents/skills/mine/SKILL.md": skill("mine") });
      await project.succeed("add", "../kit", "--no-sync");
      await project.succeed("eject", "pi");

      for (const [run, args] of [
        [agent.plain, ["--approve"]],
        [agent.launch, ["--approve"]],
        [agent.launch, []],
      ]) {
        const { first } = await run("Hello", { args });
        expect(first.text.match(/FROM-[A-Z]+/g).sort()).toEqual([
          "FROM-EXTENSION",
          "FROM-HOOK",
          "FROM-RULE",
          "FROM-SKILL",
        ]);
      }
    });
  },
  ["pi"],
);
