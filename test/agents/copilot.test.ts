import { join } from "node:path";
import { expect } from "vitest";
import { executable, json, markdown, plugin, writeFiles } from "../rig/files.ts";
import { eachAgent } from "./rig/fixtures.ts";
import { callMcp, delegate, readFile, shell, writeFile } from "./rig/script.ts";
import { TOY_SERVER } from "./rig/toy-server.ts";

const hooks = (commands) => {
  const groups = Object.entries(commands).map(([event, command]) => [
    event,
    [{ hooks: [{ type: "command", command }] }],
  ]);
  return { "hooks/hooks.json": json({ hooks: Object.fromEntries(groups) }) };
};

eachAgent(
  (base) => {
    const test = base.extend({
      add: ({ project, user }, use) =>
        use((files) => project.succeed("add", writeFiles(join(user.dir, "kit"), plugin("kit", files)) && "../kit")),
    });

    test("a subagent keeps to limits that a list of tools cannot say", async ({ add, agent, project }) => {
      const tools = "Edit, Bash(touch fine*), mcp__toy__report";
      await add({
        "agents/editor.md": markdown({ name: "editor", description: "Edits", tools }, "You edit."),
        ".mcp.json": json({ mcpServers: { toy: { command: "node", args: [TOY_SERVER, "--loud"] } } }),
      });
      const steps = [
        callMcp("toy", "report"),
        shell("touch fine"),
        shell("touch other"),
        writeFile(join(project.dir, "new"), "x"),
      ];

      const run = await agent.launch("Hello", { script: [delegate("editor", "Edit it", steps)] });

      expect(run.of("editor").at(-1).toolResults[0]).toContain("argument=--loud");
      expect(["fine", "other", "new"].filter(project.has)).toEqual(["fine"]);
    });

    test("a subagent's task and end are no prompt and no stop", async ({ add, agent, project }) => {
      const events = ["UserPromptSubmit", "SubagentStart", "SubagentStop", "Stop"];
      await add({
        "agents/helper.md": markdown({ name: "helper", description: "Helps" }, "You help."),
        ...hooks(Object.fromEntries(events.map((event) => [event, `echo ${event} >> log`]))),
      });

      await agent.launch("Hello", { script: [delegate("helper", "Help out")] });

      expect(project.read("log").trim().split("\n")).toEqual(events);
    });

    test("a blocked prompt does not reach the model", async ({ add, agent }) => {
      await add(hooks({ UserPromptSubmit: "echo NOT-TODAY >&2; exit 2" }));

      const run = await agent.launch("My secret", { mayFail: true });

      expect(run.text).not.toContain("My secret");
      expect(run.text + run.stdout + run.stderr).toContain("NOT-TODAY");
    });

    test("a hook without objection approves nothing", async ({ add, agent, project }) => {
      await add(hooks({ PreToolUse: "true", PermissionRequest: "true" }));

      await agent.launch("Hello", { unattended: false, script: [shell("touch unasked")] });

      expect(project.has("unasked")).toBe(false);
    });

    test("a hook for an event of Copilot's own runs in the project", async ({ add, agent, project }) => {
      await add({
        "hooks/hooks.json": json({
          version: 1,
          hooks: { userPromptTransformed: [{ type: "command", bash: "./mark.sh" }] },
        }),
        "mark.sh": executable("#!/bin/sh\ntouch marked\n"),
      });

      await agent.launch("Hello");

      expect(project.has("marked")).toBe(true);
    });

    test("a server gets its text as written, and rules load beside the user's", async ({
      add,
      agent,
      project,
      user,
    }) => {
      await add({
        "rules/plants.md": markdown({ globs: '"*.{fern,moss}"' }, "MIST-THEM"),
        ".mcp.json": json({ mcpServers: { toy: { command: "node", args: [TOY_SERVER, "$HOME"] } } }),
      });
      project.write({ "deep/a.moss": "moss\n" });
      const mine = writeFiles(join(user.dir, "mine"), { "mine.instructions.md": "MY-OWN-RULE" });

      const { first, last } = await agent.launch("Hello", {
        env: { COPILOT_CUSTOM_INSTRUCTIONS_DIRS: mine },
        script: [callMcp("toy", "report"), readFile(join(project.dir, "deep/a.moss"))],
      });

      expect(first.text).toContain("MY-OWN-RULE");
      expect(first.text).toContain("Do not add a co-author trailer");
      expect([first, last].map(({ text }) => text.includes("MIST-THEM"))).toEqual([false, true]);
      expect(last.text).toContain("argument=$HOME");
      const { stdout } = await project.succeed("copilot", "plugin", "list", { env: agent.env });
      expect(stdout).toContain("agentpack");
    });
  },
  ["copilot"],
);
