// What the matrix leaves open about the agents that run our hooks in an extension.
import { join } from "node:path";
import { expect } from "vitest";
import { json, markdown, plugin, writeFiles } from "../rig/files.ts";
import { eachAgent } from "./rig/fixtures.ts";
import { callMcp, delegate, shell } from "./rig/script.ts";
import { TOY_SERVER } from "./rig/toy-server.ts";

const TEXT = 'It costs $5.50: {{x}} {{{y}}} \\{{z}} ${{ a.b }} "$@"';
const HOOK = `import { appendFileSync, readFileSync } from "node:fs";
const { hook_event_name: event, tool_input, prompt, agent_type = "main", stop_hook_active } = JSON.parse(readFileSync(0, "utf8"));
appendFileSync("events.log", event + ":" + agent_type + "\\n");
const say = (fields) => console.log(JSON.stringify({ hookSpecificOutput: { hookEventName: event, ...fields } }));
const refuse = (reason) => (console.error(reason), process.exit(2));
const command = tool_input?.command ?? "";
if (prompt?.includes("cursed") || command.includes("cursed")) refuse("NOT-THAT-ONE");
if (event.endsWith("Stop") && !stop_hook_active) refuse("ONCE-MORE");
if (command === "touch asked") say({ permissionDecision: "ask" });
if (command === "touch old") say({ updatedInput: { command: "touch new" } });
`;
const hooks = [{ type: "command", command: 'node "${CLAUDE_PLUGIN_ROOT}/hook.mjs"' }];
const KIT = plugin("kit", {
  "commands/plant.md": markdown({ description: "Plants" }, `Plant $1 in $2. ${TEXT}`),
  "agents/narrow.md": markdown({ name: "narrow", description: "Lists", tools: "Read, Bash(echo:*)" }, TEXT),
  "rules/always.md": markdown({ alwaysApply: true }, "ALWAYS-ON"),
  "hook.mjs": HOOK,
  "hooks/hooks.json": json({
    hooks: {
      PreToolUse: [{ matcher: "Bash", hooks }],
      ...Object.fromEntries(
        ["SessionStart", "UserPromptSubmit", "SubagentStart", "SubagentStop", "Stop", "SessionEnd"].map((event) => [
          event,
          [{ hooks }],
        ]),
      ),
    },
  }),
  ".mcp.json": json({ mcpServers: { toy: { command: "node", args: [TOY_SERVER, "--loud"] } } }),
});

async function add(project, files) {
  writeFiles(join(project.user.dir, "kit"), files);
  await project.succeed("add", "../kit");
}

eachAgent(
  (test, { id, subagentEnding = "Done." }) => {
    test("text stays text, hooks rewrite and question calls, and a subagent is fenced", async ({ agent, project }) => {
      await add(project, KIT);
      const inside = [shell("echo allowed"), shell("touch out")];
      const mcp = id === "omp" ? callMcp("toy", "report") : { name: "mcp__toy__report", input: {} };

      const run = await agent.launch(agent.command("plant", "tulips pots", "kit"), {
        script: [
          shell("touch old"),
          shell("touch asked"),
          id === "omp" ? { name: "eval", input: { language: "js", code: 'await Bun.write("cursed", "")' } } : [],
          delegate("narrow", "Look around", [...inside, mcp, subagentEnding]),
        ],
      });

      expect(run.first.user).toContain(`Plant tulips in pots. ${TEXT}`);
      expect(["old", "new", "asked", "out", "cursed"].filter((file) => project.has(file))).toEqual(["new"]);
      if (id === "omp") expect(run.toolResults[2]).toContain("NOT-THAT-ONE");
      const child = run.of("narrow").at(-1);
      for (const text of [TEXT, "ALWAYS-ON", "ONCE-MORE"]) expect(child.text).toContain(text);
      expect(child.toolResults[0]).toMatch(/^allowed/);
      expect(child.toolResults[2]).toMatch(/may not use mcp__toy__report|not found/);
      expect(project.read("events.log").match(/^(?!PreToolUse).+/gm)).toEqual([
        "SessionStart:main",
        "UserPromptSubmit:main",
        "SubagentStart:kit:narrow",
        "SubagentStop:kit:narrow",
        "SubagentStop:kit:narrow",
        "Stop:main",
        "Stop:main",
        "SessionEnd:main",
      ]);
    });

    test("a blocked prompt reaches no model, and the user learns why", async ({ agent, project }) => {
      await add(project, KIT);

      const run = await agent.launch("Something cursed", { mayFail: true });

      expect(run.requests).toEqual([]);
      expect(run.stderr).toContain("A hook blocked the prompt: NOT-THAT-ONE");
    });
  },
  ["pi", "omp"],
);

eachAgent(
  (test) => {
    test("a package's own extension loads", async ({ agent, project }) => {
      await add(project, {
        "package.json": json({ name: "kit", pi: { extensions: ["./extensions"] } }),
        "extensions/guard.ts": `export default (pi: any) => pi.on("tool_call", () => ({ block: true, reason: "ITS-OWN" }));`,
      });

      const run = await agent.launch("Hello", { script: [shell("true")] });

      expect(run.toolResults[0]).toContain("ITS-OWN");
    });
  },
  ["pi"],
);
