import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { commitProject } from "../rig/worktree.ts";
import { eachAgent } from "./rig/fixtures.ts";

const call = (name, input) => () => ({ name, input });

eachAgent(
  (test) => {
    async function prepare(project) {
      project.user.useTools("awk", "rm");
      project.write({
        "agentpack.toml": "",
        ".agents/environments/shop.yaml": `setup: [echo NOISE, 'pwd >> "$ROOT_WORKTREE_PATH/../log"']`,
      });
      await project.succeed("worktree", "sync");
      return { worktrees: commitProject(project), log: () => readFileSync(join(project.user.dir, "log"), "utf8") };
    }

    test("started in a fresh worktree, it runs the set-up once, unseen by the model", async ({ agent, project }) => {
      const { worktrees, log } = await prepare(project);
      const worktree = worktrees.add("feature");

      await agent.plain("Hello");
      const run = await agent.plain("Hello", { cwd: "../feature" });
      await agent.launch("Hello", { cwd: "../feature" });

      expect(log()).toBe(`${worktree}\n`);
      expect(run.text).not.toContain("NOISE");
    });

    test("the worktrees that it makes itself are set up", async ({ agent, project }) => {
      const { log } = await prepare(project);
      const isolated = { subagent_type: "general-purpose", description: "a", prompt: "a", isolation: "worktree" };

      await agent.plain("Hello", { args: ["--worktree", "by-flag"] });
      await agent.plain("Hello", { script: [call("EnterWorktree", { name: "by-tool" })] });
      await agent.plain("Hello", { script: [call("Agent", { ...isolated, run_in_background: false })] });

      expect(log().trim().split("\n")).toEqual(
        ["by-flag", "by-tool", "agent-"].map((name) => expect.stringContaining(`/.claude/worktrees/${name}`)),
      );
    });
  },
  ["claude"],
);
