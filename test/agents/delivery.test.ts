// Each kind arrives in each real agent, judged by what the model is sent.
import { expect } from "vitest";
import { listFiles } from "../rig/files.ts";
import { MARKS, probe } from "./probe.ts";
import { eachAgent } from "./rig/fixtures.ts";
import { callMcp, delegate, loadSkill, shell } from "./rig/script.ts";

const env = { PROBE_TOKEN: "from-the-environment" };
const GUARDED_CALLS = [shell("touch forbidden.txt"), shell("touch allowed.txt")];

eachAgent((test) => {
  test.beforeEach(async ({ forge, project }) => {
    forge.repo("acme/probe").commit(probe());
    await project.succeed("add", "acme/probe");
  });

  test("the rule is there unasked, and the skill is listed and loads", async ({ agent }) => {
    const run = await agent.launch("Hello", { env, script: [loadSkill("probe-skill")] });

    expect(run.first.text).toContain(MARKS.rule);
    expect(run.first.text).toContain("probe-skill");
    expect(run.first.text).toContain(MARKS.skillDescription);
    expect(run.first.text).not.toContain(MARKS.skillBody);
    expect(run.last.text).toContain(MARKS.skillBody);
  });

  test("a command's body arrives with its argument", async ({ agent }) => {
    const run = await agent.launch(agent.command("probe-command", "tulips"), { env });

    expect(run.first.user).toContain(MARKS.commandBody);
    expect(run.first.user).toContain("tulips");
  });

  test("the subagent is offered, and works under its own instructions", async ({ agent }) => {
    const run = await agent.launch("Hello", { env, script: [delegate("probe-subagent", "Count the beds")] });

    expect(run.first.text).toContain(MARKS.subagentDescription);
    expect(run.first.text).not.toContain(MARKS.subagentBody);
    expect(run.of("probe-subagent")[0].text).toContain(MARKS.subagentBody);
  });

  test("the hook blocks one shell call and lets another through", async ({ agent, project }) => {
    const run = await agent.launch("Hello", { env, script: GUARDED_CALLS });

    expect(run.toolResults[0]).toContain(MARKS.hookReason);
    expect(project.has("forbidden.txt")).toBe(false);
    expect(project.has("allowed.txt")).toBe(true);
  });

  test("the MCP tool is called, and its server got a variable from the environment", async ({ agent }) => {
    const run = await agent.launch("Hello", { env, script: [callMcp("toy", "report")] });

    expect(run.toolResults[0]).toContain(`TOY_TOKEN=${env.PROBE_TOKEN}`);
  });

  test("a launch leaves nothing in the checkout, and nothing for the plain agent", async ({ agent, project }) => {
    expect((await agent.launch("Hello", { env })).text).toContain(MARKS.rule);
    expect(listFiles(project.dir)).toEqual(["agentpack.toml", "pack.lock"]);

    const run = await agent.plain("Hello", { env, script: GUARDED_CALLS });

    expect(run.text).not.toMatch(/probe-(skill|command|subagent|rule)|toy server/i);
    expect(project.has("forbidden.txt")).toBe(true);
  });
});
