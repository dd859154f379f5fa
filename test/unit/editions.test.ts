import { expect } from "vitest";
import { json, markdown, plugin, skill } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { stageFor } from "../rig/plan.ts";

const skills = (dir, ...names) => Object.fromEntries(names.map((name) => [`${dir}/${name}/SKILL.md`, skill(name)]));
const manifestOf = (agent, fields) => ({ [`.${agent}-plugin/plugin.json`]: json({ name: "kit", ...fields }) });
const START = json({ hooks: { SessionStart: [{ hooks: [{ type: "command", command: "true" }] }] } });
const FOR_BOTH = {
  ...manifestOf("claude", { skills: "./more" }),
  ...manifestOf("codex", { skills: "./more", hooks: {} }),
  ...skills("skills", "a"),
  ...skills("more", "b"),
  "hooks/hooks.json": START,
};
const WITH_HOUSE_RULES = plugin("kit", { ...skills("skills", "a"), "rules/house.md": "H", ".claude/agents/b.md": "B" });

test.for([
  ["`skills` adds to Claude Code's folder", "claude", FOR_BOTH, ["hook SessionStart", "skill a", "skill b"], []],
  ["`skills` and `hooks` replace Codex's", "codex", FOR_BOTH, ["skill b"], ["skills", "hooks/hooks.json"]],
  ["an agent with no manifest takes Claude Code's", "pi", FOR_BOTH, ["hook SessionStart", "skill a", "skill b"], []],
  ["a plugin's plain rules and hidden folders", "claude", WITH_HOUSE_RULES, ["skill a"], [".claude/agents", "rules"]],
  ["without a manifest, a plain rule counts", "claude", { "rules/house.md": "H" }, ["rule house"], []],
  [
    "an internal skill",
    "claude",
    {
      ...skills("skills", "a"),
      "skills/b/SKILL.md": markdown({ name: "b", description: "B", metadata: "{ internal: true }" }, "B"),
    },
    ["skill a"],
    ["skills/b"],
  ],
  [
    "a skill in a group that the manifest does not list",
    "claude",
    {
      ...manifestOf("claude", { skills: ["./skills/new/a"] }),
      ...skills("skills/new", "a"),
      ...skills("skills/old", "b"),
    },
    ["skill a"],
    ["skills/old"],
  ],
  [
    "commands beside a skill.md, which Claude Code does not load",
    "claude",
    plugin("kit", { ...skills("skills", "a"), "commands/skill.md": "S", "commands/b.md": "B" }),
    ["skill a"],
    ["commands"],
  ],
])("%s", ([, agent, kit, items, unread], { scratch }) => {
  const staged = stageFor(agent, scratch, { kit });

  expect(staged.report.map(({ kind, name }) => `${kind} ${name}`).sort()).toEqual(items);
  expect(staged.unread.map(({ path }) => path).sort()).toEqual(unread.sort());
});

test("`include` takes what was left unread", ({ scratch }) => {
  const staged = stageFor("claude", scratch, { kit: WITH_HOUSE_RULES }, { include: ["rules", ".claude/agents"] });

  expect(staged.read("rules.md")).toBe("H\n");
  expect(staged.row("subagent", "b").deliveredAs).toBe("kit:b");
  expect(staged.unread).toEqual([]);
});

test("Gemini's context file is always on, and stands in for another agent's start hook", ({ scratch }) => {
  const kit = plugin("kit", {
    "gemini-extension.json": json({ name: "kit", version: "1.0.0" }),
    "GEMINI.md": markdown({ description: "About" }, "CONTEXT"),
    "hooks/hooks.json": START,
  });
  const staged = stageFor("gemini", scratch, { kit });

  expect(staged.report.map(({ kind }) => kind)).toEqual(["rule"]);
  expect(staged.read("extensions/kit/GEMINI.md")).toContain("CONTEXT");
});
