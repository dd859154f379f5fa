import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { executable, json, markdown, plugin, skill, writeFiles } from "../rig/files.ts";
import { startRemoteServer } from "../rig/remote-server.ts";
import { eachAgent } from "./rig/fixtures.ts";
import { callMcp, delegate, shell } from "./rig/script.ts";
import { TOY_SERVER } from "./rig/toy-server.ts";

const hooks = (command) => {
  const group = [{ hooks: [{ type: "command", command }] }];
  const quiet = [{ hooks: [{ type: "command", command: "true" }] }];
  const others =
    "SessionStart UserPromptSubmit PermissionRequest SubagentStart SubagentStop PreCompact PostCompact Stop SessionEnd";
  return json({
    hooks: { PreToolUse: group, ...Object.fromEntries(others.split(" ").map((event) => [event, quiet])) },
  });
};
const rewrite = { hookSpecificOutput: { updatedInput: { command: "touch ../rewritten" } } };
const KIT = plugin("kit", {
  "agents/reader.md": markdown({ name: "reader", description: "Reads", tools: "Read, WebSearch" }, "You read."),
  "agents/careful.md": markdown({ name: "careful", description: "Is careful", disallowedTools: "Bash" }, "Take care."),
  "agents/free.md": markdown({ name: "free", description: "Does anything" }, "You work."),
  "rules/ferns.md": markdown({ globs: '"*.fern"' }, "Mist them."),
  "hooks/hooks.json": hooks("./guard.sh"),
  "guard.sh": executable(`#!/bin/sh
case "$(cat)" in *cursed*) exit 2;; *rewrite-me*) echo '${JSON.stringify(rewrite)}';; esac
`),
});

async function addKit({ project, user }) {
  writeFiles(join(user.dir, "kit"), KIT);
  await project.succeed("add", "../kit");
}

async function degraded(project) {
  const { items } = await project.json("status", "--agent", "codex");
  return items.filter(({ outcome }) => outcome === "degraded").map(({ name }) => name);
}

eachAgent(
  (test) => {
    const script = [shell("touch cursed")];

    test("unreviewed hooks are skipped, and launch and status say so", async ({ agent, project, user }) => {
      await addKit({ project, user });

      const bypassed = await agent.launch("Hello", { script, args: ["--dangerously-bypass-hook-trust"] });
      expect(bypassed.stderr).not.toContain("Codex skips hooks");
      expect(project.has("cursed")).toBe(false);

      const run = await agent.launch("Hello", { script });
      expect(project.has("cursed")).toBe(true);
      expect(run.stderr).toMatch(/warning: Codex skips hooks .*\/hooks/);
      expect(run.first.text).toMatch(/files matching \*\.fern, read .*ferns\.md/);
      expect(await degraded(project)).toEqual(expect.arrayContaining(["PreToolUse", "Stop", "reader", "ferns"]));
    });

    test("a review outlasts an update, until a hook's command changes", async ({ agent, project, user }) => {
      await addKit({ project, user });
      await agent.approve();
      const update = async (files) => {
        writeFiles(join(user.dir, "kit"), files);
        await project.succeed("update");
        return agent.launch("Hello", { script });
      };

      const updated = await update({ "skills/fresh/SKILL.md": skill("fresh") });
      expect(updated.first.text).toContain("Use for fresh");
      expect(updated.first.text).not.toContain("ferns.md");
      expect(updated.stderr).not.toContain("Codex skips hooks");
      expect([project.has("cursed"), await degraded(project)]).toEqual([false, []]);

      const changed = await update({ "hooks/hooks.json": hooks("./guard.sh --strict") });
      expect(changed.stderr).toContain("Codex skips hooks");
      expect(project.has("cursed")).toBe(true);
      expect(await degraded(project)).toContain("PreToolUse");
    });

    test("servers get the values that are kept out of its arguments", async ({ agent, project }) => {
      const remote = await startRemoteServer();
      onTestFinished(remote.close);
      project.write({
        "agentpack.toml": `[mcp.servers.toy]
command = "node"
args = [${JSON.stringify(TOY_SERVER)}]
env = { TOY_WRITTEN = "written", TOY_PASSED = "\${TOY_PASSED}" }
[mcp.servers.web]
url = "${remote.url}"
headers = { Authorization = "Bearer written", X-Team = "ferns" }
`,
      });

      const { toolResults } = await agent.launch("Hello", {
        env: { TOY_PASSED: "passed" },
        script: [callMcp("toy", "report"), callMcp("web", "report")],
      });

      expect(toolResults[0]).toMatch(/TOY_WRITTEN=written/);
      expect(toolResults[0]).toMatch(/TOY_PASSED=passed/);
      expect(remote.calls).toMatchObject([{ authorization: "Bearer written", "x-team": "ferns" }]);
    });

    test("a subagent cannot leave its limits by starting another", async ({ agent, project, user }) => {
      await addKit({ project, user });
      await agent.approve();
      const spawn = { name: "spawn_agent", namespace: "multi_agent_v1", input: { agent_type: "free", message: "Go" } };

      const run = await agent.launch("Hello", {
        args: ["-c", "agents.max_depth=3"],
        script: ["reader", "careful"].map((name) => delegate(name, `A task for ${name}`, [spawn])),
      });

      for (const name of ["reader", "careful"])
        expect(run.of(name).at(-1).toolResults[0]).toContain(`${name} may not use Agent`);
    });

    test("a hook that rewrites a command does not approve it", async ({ agent, project, user }) => {
      await addKit({ project, user });
      await agent.approve();
      const launch = (options) => agent.launch("Hello", { script: [shell("echo rewrite-me")], ...options });

      writeFiles(user.home, { ".codex/rules/default.rules": 'prefix_rule(pattern=["touch"], decision="prompt")\n' });
      const asked = await launch({ unattended: false, args: ["--sandbox", "danger-full-access"] });
      expect(asked.toolResults[0]).toMatch(/approval/i);
      expect(project.has("../rewritten")).toBe(false);

      writeFiles(user.home, { ".codex/rules/default.rules": "" });
      await launch({ unattended: false, args: ["--sandbox", "danger-full-access"] });
      expect(project.has("../rewritten")).toBe(true);
    });
  },
  ["codex"],
);
