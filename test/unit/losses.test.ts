import { execSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { expect } from "vitest";
import { newManifestText } from "../../src/model/manifest/manifest.ts";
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

const claudes = (manifest, files) => ({ ".claude-plugin/plugin.json": json({ name: "kit", ...manifest }), ...files });

test.for([
  ["a misspelled skill file", plugin("kit", { "skills/a/skill.md": skill("a") }), "skills/a/skill.md"],
  ["workflows", claudes({ workflows: "./flows" }), "flows"],
  ["monitors", claudes({ monitors: "./watch.json" }), "watch.json"],
])("what Claude Code cannot get has a row: %s", ([, kit, path], { scratch }) => {
  expect(stageFor("claude", scratch, { kit }).row("file", path).outcome).toBe("skipped");
});

test("a server's key that its own agent is not given is a loss", ({ scratch }) => {
  const kit = {
    ".cursor-plugin/plugin.json": json({ name: "kit" }),
    "mcp.json": json({ mcpServers: { db: { command: "db", envFile: ".env" } } }),
  };

  expect(stageFor("cursor", scratch, { kit }).row("mcp", "db").losses).toEqual([expect.stringContaining("envFile")]);
});

test("a server's headersHelper finds its package", ({ scratch }) => {
  const web = { type: "http", url: "https://mcp.example", headersHelper: 'sh "${CLAUDE_PLUGIN_ROOT}/h.sh"' };
  const kit = plugin("kit", { ".mcp.json": json({ web }), "h.sh": "echo {}" });

  const { mcpServers } = stageFor("claude", scratch, { kit }).json("plugins/kit/.mcp.json");

  expect(execSync(mcpServers.web.headersHelper, { encoding: "utf8" })).toBe("{}\n");
});

test("a secret's value stays out of a text, even if the option has a default", ({ scratch }) => {
  const kit = withOption({ api_key: { default: "none" } }, "Key: ${user_config.api_key}");

  const staged = stageFor("codex", scratch, { kit }, { env: { USER_CONFIG_API_KEY: "hunter2" } });

  expect(staged.read("kit/local/skills/a/SKILL.md")).toContain("Key: ${USER_CONFIG_API_KEY}");
});

test("a command in a manifest's map has its key for a name", ({ scratch }) => {
  const kit = claudes({ commands: { about: { source: "./docs/intro.md" } } }, { "docs/intro.md": "Hello" });

  expect(stageFor("claude", scratch, { kit }).row("command", "intro").deliveredAs).toBe("kit:about");
});

test.for([
  ["claude", newManifestText("shop"), ["kit@m", "lint@m"]],
  ["claude", "", ["kit@m"]],
  ["codex", newManifestText("shop"), ["kit@m"]],
])("a mere namesake in %s is switched off only where it must be (%#)", ([agent, manifest, replaced], { scratch }) => {
  const home = {
    ".claude/plugins/installed_plugins.json": json({ plugins: { "kit@m": [], "lint@m": [] } }),
    ".codex/config.toml": '[plugins."kit@m"]\n[plugins."lint@m"]\n',
  };
  const packages = { kit: plugin("kit", { "skills/a/SKILL.md": skill("a") }), lint: { "SKILL.md": skill("lint") } };

  const staged = stageFor(agent, scratch, packages, { home, manifest });

  const settings = agent === "claude" ? staged.read("settings.json") : staged.launch.args.join();
  expect(settings.match(/\w+@m\b/g)).toEqual(replaced);
});

test("Codex gets all names with a dot in one argument, before those that it would replace", ({ scratch }) => {
  const named = (name) => plugin(name, { [`skills/${name[0]}/SKILL.md`]: skill(name[0]) });

  const { launch } = stageFor("codex", scratch, { plain: named("plain"), ab: named("a.b"), cd: named("c.d") });

  expect(launch.args.filter((arg) => arg.startsWith("plugins"))).toEqual([
    expect.stringMatching(/^plugins=\{"a\.b@.*"c\.d@/),
    expect.stringMatching(/^plugins\.plain@/),
  ]);
});

test("a call of the project's own skill is not led to a package's", ({ scratch }) => {
  const kit = plugin("kit", { "commands/review.md": "Review", "commands/ship.md": "Ship" });
  const files = { ".agents/skills/review/SKILL.md": skill("review") };

  const { formerCalls } = stageFor("claude", scratch, { kit }, { files }).launch;

  expect(formerCalls).toMatchObject({ "agentpack:ship": "/kit:ship" });
  expect(formerCalls).not.toHaveProperty("agentpack:review");
});

test("a plugin may have the name of the project's own", ({ scratch }) => {
  const kit = plugin("Agentpack", { "skills/a/SKILL.md": skill("a") });
  const files = { ".agents/commands/b.md": "Text" };

  expect(stageFor("codex", scratch, { kit }, { files }).row("skill", "a").deliveredAs).toBe("agentpack:a");
});

test("a tool's name is followed in prose, and left alone in a program", ({ scratch }) => {
  const body = "Use read_file.\n```python\ndef read_file(p): pass\n```\nThen read_file again.";
  const kit = { "gemini-extension.json": json({ name: "kit" }), "skills/a/SKILL.md": skill("a", body) };

  expect(stageFor("claude", scratch, { kit }).read("plugins/kit/skills/a/SKILL.md")).toContain(
    "Use Read.\n```python\ndef read_file(p): pass\n```\nThen Read again.",
  );
});

test("a long chain of files that point at each other is followed to its end", ({ scratch }) => {
  const link = (index) => `\${CLAUDE_PLUGIN_ROOT}/notes/${index}.md`;
  const notes = Array.from({ length: 2500 }, (_, index) => [`notes/${index}.md`, link(index + 1)]);
  const kit = plugin("kit", { ...Object.fromEntries(notes), "skills/a/SKILL.md": skill("a", link(0)) });

  const staged = stageFor("codex", scratch, { kit });

  const [view] = /texts\/\w+/.exec(staged.read("kit/local/skills/a/SKILL.md"));
  expect(staged.read(`${view}/notes/2498.md`)).toBe(`${staged.rootOf("kit")}/notes/2499.md`);
});

const extension = (prompt) => ({
  "gemini-extension.json": json({ name: "kit" }),
  "commands/kit/newTrack.toml": `prompt = "${prompt}"`,
});

test.for([
  ["pi", "kit:newTrack", []],
  ["codex", "kit:newTrack", []],
  ["copilot", "kit:newtrack", ["you call it by its name without its group, in lower case"]],
])("on %s a command keeps its author's spelling, or the report says so", ([agent, name, omissions], { scratch }) => {
  const staged = stageFor(agent, scratch, { kit: extension("Go") });

  expect(staged.row("command", "newTrack")).toMatchObject({ deliveredAs: name, omissions });
});

test("a tool that a text names is translated, or named as lost", ({ scratch }) => {
  const staged = stageFor("codex", scratch, { kit: extension("Call enter_plan_mode, then write_file") });

  expect(staged.read("kit/local/skills/newTrack/SKILL.md")).toContain("then apply_patch");
  expect(staged.row("command", "newTrack").omissions).toEqual([expect.stringContaining("`enter_plan_mode`")]);
});

test.for([
  ["opencode", "skipped"],
  ["claude", undefined],
])("a package's own OpenCode plugin is in the report for OpenCode alone: %s", ([agent, outcome], { scratch }) => {
  const files = { "package.json": json({ main: "./.opencode/plugins/a.js" }), ".opencode/plugins/a.js": "" };
  const staged = stageFor(agent, scratch, { kit: plugin("kit", { ...files, "skills/a/SKILL.md": skill("a") }) });

  expect(staged.row("extension", ".opencode/plugins/a.js")?.outcome).toBe(outcome);
});

test("a rewritten skill's documents lie in its folder, and its scripts stay in their package", ({ scratch }) => {
  const files = { "skills/a/SKILL.md": skill("a", "Use kit:a"), "skills/a/x/b.md": "B", "skills/a/x/c.js": "" };
  const staged = stageFor("opencode", scratch, { kit: plugin("kit", files) });
  const realPlaceOf = (file) => realpathSync(staged.path(`skills/a/${file}`));

  expect(realPlaceOf("x/b.md")).toBe(staged.path("skills/a/x/b.md"));
  expect(realPlaceOf("x/c.js")).toBe(`${staged.rootOf("kit")}/skills/a/x/c.js`);
});
