import { execSync } from "node:child_process";
import { expect } from "vitest";
import { json, markdown, plugin, skill } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { stageFor } from "../rig/plan.ts";

const document = (fields, body = "Text") => markdown({ name: "a", description: "A", ...fields }, body);
const hook = (command) => json({ hooks: { SessionStart: [{ hooks: [{ type: "command", command }] }] } });
const CODEXS = { ".codex-plugin/plugin.json": json({ name: "kit" }) };
const withOption = (option, body) => ({
  ".claude-plugin/plugin.json": json({ name: "kit", userConfig: option }),
  "skills/a/SKILL.md": skill("a", body),
});

test.for([
  ["hooks in its frontmatter", "skill", plugin("kit", { "skills/a/SKILL.md": document({ hooks: "{Stop: [{}]}" }) })],
  ["limit on turns", "subagent", { ...CODEXS, "agents/a.md": document({ maxTurns: 3 }) }],
  ["in place of `opus`", "subagent", plugin("kit", { "agents/a.md": document({ model: "opus" }) })],
  ["CLAUDE_ENV_FILE", "hook", plugin("kit", { "hooks/hooks.json": hook('echo A=1 >> "$CLAUDE_ENV_FILE"') })],
  ["hosted by its vendor", "connector", { ...CODEXS, ".app.json": json({ apps: { crm: { id: "x" } } }) }],
  ["nothing watches", "monitor", plugin("kit", { "monitors/monitors.json": json([{ name: "w", command: "x" }]) })],
  ["set USER_CONFIG_REGION", "skill", withOption({ region: {} }, "${user_config.region}")],
  ["is secret", "skill", withOption({ api_key: {} }, "${user_config.api_key}")],
])("the report for Codex names this loss: %s", ([text, kind, kit], { scratch }) => {
  const { losses, omissions } = stageFor("codex", scratch, { kit }).report.find((row) => row.kind === kind);

  expect([...losses, ...omissions].join("\n")).toContain(text);
});

test("a skill's shell line becomes an instruction, and an ordinary option its default", ({ scratch }) => {
  const kit = withOption({ max_tokens: { default: 500 } }, "Use ${user_config.max_tokens}. State: !`git status`");
  const staged = stageFor("codex", scratch, { kit });

  expect(staged.read("kit/local/skills/a/SKILL.md")).toContain("Use 500. State: (run `git status`");
  expect(staged.row("skill", "a").outcome).toBe("converted");
});

test("Claude Code gets a monitor that finds its package, and no key that would unload the plugin", ({ scratch }) => {
  const kit = {
    ".claude-plugin/plugin.json": json({ name: "kit", dependencies: ["absent"], defaultEnabled: false }),
    "monitors/monitors.json": json([{ name: "w", description: "W", command: 'sh "${CLAUDE_PLUGIN_ROOT}/w.sh"' }]),
    "w.sh": "echo watching",
  };
  const staged = stageFor("claude", scratch, { kit });
  const [{ command }] = staged.json("plugins/kit/monitors/monitors.json");

  expect(execSync(command, { encoding: "utf8" })).toBe("watching\n");
  expect(staged.json("plugins/kit/.claude-plugin/plugin.json")).toEqual({ name: "kit" });
});

test.for([
  ["the default", {}, /over its budget of 8,000 for a model with a 200K window/],
  ["a lower one", { env: { SLASH_COMMAND_TOOL_CHAR_BUDGET: "100" } }, /over its budget of 100,/],
  ["a raised one", { home: { ".claude/settings.json": json({ skillListingBudgetFraction: 0.05 }) } }, /^none$/],
])("the list of skills is held to Claude Code's budget: %s", ([, options, warning], { scratch }) => {
  const files = [..."abcdefghij"].map((name) => [
    `skills/${name}/SKILL.md`,
    markdown({ name, description: "x".repeat(1000) }, "Text"),
  ]);

  const { budget } = stageFor("claude", scratch, { kit: plugin("kit", Object.fromEntries(files)) }, options);

  expect(budget.warning ?? "none").toMatch(warning);
});
