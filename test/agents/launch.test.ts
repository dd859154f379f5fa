// What only a real agent can show about a launch: that it takes our flags as we mean them.
import { join } from "node:path";
import { expect } from "vitest";
import { executable, json, markdown, plugin, skill, writeFiles } from "../rig/files.ts";
import { eachAgent } from "./rig/fixtures.ts";
import { delegate, loadSkill, readFile, shell } from "./rig/script.ts";

const KIT = plugin("kit", {
  "skills/lint/SKILL.md": skill("lint", "Read ref.md and ../../shared/style.md"),
  "skills/lint/ref.md": "BESIDE-THE-SKILL",
  "shared/style.md": "ABOVE-THE-SKILL",
  "agents/reader.md": markdown({ name: "reader", description: "Reads", tools: "Read" }, "You read."),
  "agents/scout.md": markdown({ name: "scout", description: "Searches", tools: "WebSearch" }, "You search."),
  "hooks/hooks.json": json({
    version: 1,
    hooks: { beforeShellExecution: [{ command: "./no.sh", matcher: "cursed" }] },
  }),
  "no.sh": executable(`#!/bin/sh\necho '{"permission":"deny","agent_message":"NOT-THAT-ONE"}'\n`),
});

async function setUp(newUser, agentIn, name = `it's "$HOME" (1)`) {
  const project = newUser(name).project();
  writeFiles(join(project.user.dir, "kit"), KIT);
  await project.succeed("add", "../kit");
  const agent = await agentIn(project);
  await agent.approve();
  return { project, agent };
}

eachAgent((test) => {
  test("a Cursor hook blocks, from a home whose path needs quoting", async ({ newUser, agentIn }) => {
    const { project, agent } = await setUp(newUser, agentIn);

    const run = await agent.launch("Hello", { script: [shell("touch cursed")] });

    expect(run.toolResults[0]).toContain("NOT-THAT-ONE");
    expect(project.has("cursed")).toBe(false);
  });

  test("--yolo lets the model write outside the project", async ({ newUser, agentIn }) => {
    // Gemini CLI runs no command at all in a folder whose path holds a double quote.
    const { project, agent } = await setUp(newUser, agentIn, "plain");

    await agent.launch("Hello", { before: ["--yolo"], unattended: false, script: [shell("touch ../outside")] });

    expect(project.has("../outside")).toBe(true);
  });

  test("a subagent is offered a web search that it does not list only where the report says so", async ({
    newUser,
    agentIn,
  }) => {
    const { project, agent } = await setUp(newUser, agentIn);

    const run = await agent.launch("Hello", { script: [delegate("reader", "Read it")] });

    const { items } = await project.json("status", "--agent", agent.id);
    const outcomeOf = (name) => items.find((item) => item.name === name).outcome;
    const canSearch = run.of("reader")[0].tools.some((tool) => /web_?search/i.test(tool.name));
    expect(outcomeOf("reader") === "degraded").toBe(canSearch);
    expect(outcomeOf("scout")).not.toBe("degraded");
  });
});

eachAgent(
  (test) => {
    test("a skill's further files are read without approval", async ({ newUser, agentIn }) => {
      const { agent } = await setUp(newUser, agentIn);
      const read = (file) => (request) =>
        readFile(`${/Base directory for this skill: (.*)/.exec(request.text)[1]}/${file}`);
      const script = [loadSkill("lint"), read("ref.md"), read("../../shared/style.md")];

      const run = await agent.launch("Hello", { unattended: false, args: ["--permission-mode=manual"], script });

      expect(run.toolResults[1]).toContain("BESIDE-THE-SKILL");
      expect(run.toolResults[2]).toContain("ABOVE-THE-SKILL");
    });
  },
  ["claude"],
);
