import { expect } from "vitest";
import { json, markdown, plugin, skill } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { stageFor } from "../rig/plan.ts";

const TEXT = "Run /kit:git:ship, then ask kit:critic, then call mcp__plugin_kit_db__query.";
const KIT = plugin("kit", {
  "skills/lint/SKILL.md": skill("lint", "See more.md."),
  "skills/lint/more.md": TEXT,
  "commands/git/ship.md": markdown({ description: "Ships" }, "Ship."),
  "agents/critic.md": markdown({ name: "critic", description: "Judges" }, "Judge."),
  ".mcp.json": json({ db: { command: "x" } }),
});

test.for([
  ["claude", "plugins/kit", "kit:lint kit:git:ship kit:critic", TEXT],
  [
    "codex",
    "kit/local",
    "kit:lint kit:git:ship kit:critic",
    "Run $kit:git:ship, then ask kit:critic, then call mcp__db",
  ],
  [
    "gemini",
    "extensions/kit",
    "lint kit:git:ship critic",
    "Run /kit:git:ship, then ask critic, then call mcp_db_query.",
  ],
])("%s has the author's names, and a support file follows them", ([agent, dir, names, text], { scratch }) => {
  const staged = stageFor(agent, scratch, { kit: KIT });

  const rows = ["skill", "command", "subagent"].map((kind) => staged.report.find((row) => row.kind === kind));
  expect(rows.map(({ deliveredAs }) => deliveredAs).join(" ")).toBe(names);
  expect(staged.read(`${dir}/skills/lint/more.md`)).toContain(text);
});

test("a manifest without `naming` keeps the names agentpack:<name>", ({ scratch }) => {
  const staged = stageFor("claude", scratch, { kit: KIT }, { manifest: "" });

  expect(staged.read("plugin/skills/lint/more.md")).toBe(
    "Run /agentpack:ship, then ask agentpack:critic, then call mcp__plugin_agentpack_db__query.",
  );
});

test("two plugins keep a name that they share, where the agent tells them apart", ({ scratch }) => {
  const kit = (name) => plugin(name, { "skills/review/SKILL.md": skill("review", name) });
  const namesOn = (agent) =>
    stageFor(agent, scratch, { a: kit("a"), b: kit("b") }).report.map((row) => row.deliveredAs);

  expect(namesOn("claude")).toEqual(["a:review", "b:review"]);
  expect(namesOn("gemini")).toEqual(["review", "b-review"]);
});

test("a skill in a folder called `skill` has the name that it states", ({ scratch }) => {
  const { report } = stageFor("claude", scratch, { kit: { "skills/skill/SKILL.md": skill("invoice-maker") } });

  expect(report.map((row) => row.deliveredAs)).toEqual(["kit:invoice-maker"]);
});

test("a command called `skill` hides no other from Claude Code", ({ scratch }) => {
  const staged = stageFor("claude", scratch, { kit: { "commands/skill.md": "S", "commands/go.md": "G" } });

  expect(staged.json("plugins/kit/.claude-plugin/plugin.json").commands).toEqual({
    go: { source: "./commands/go.md" },
    skill: { source: "./commands/skill~.md" },
  });
});

test("Codex has its own plugins' commands under the names that its installer gives", ({ scratch }) => {
  const kit = {
    ".codex-plugin/plugin.json": json({ name: "kit" }),
    "skills/fix/SKILL.md": skill("fix"),
    "commands/plain.md": markdown({ description: "P" }, "Go."),
    "commands/fix.md": markdown({ description: "F" }, "Fix $ARGUMENTS."),
  };

  expect(stageFor("codex", scratch, { kit }).report.map((row) => row.deliveredAs)).toEqual([
    "kit:fix",
    "kit:fix-command",
    "kit:source-command-plain",
  ]);
});
