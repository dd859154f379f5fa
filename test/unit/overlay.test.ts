import { existsSync } from "node:fs";
import { expect } from "vitest";
import { json, link, markdown, plugin, skill, writeFiles } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { stageFor } from "../rig/plan.ts";

const kit = plugin("kit", {
  "skills/lint/SKILL.md": skill("lint", "Packaged."),
  ".mcp.json": json({ db: { command: "packaged" } }),
});

test("an overlay's item replaces a packaged one, and its server the manifest's too", ({ scratch }) => {
  const files = {
    ".agents/skills/lint/SKILL.md": skill("lint", "Ours."),
    ".agents/mcp.json": json({ db: { command: "overlay" } }),
  };
  const staged = stageFor("claude", scratch, { kit }, { files, manifest: '[mcp.servers.db]\ncommand = "manifest"' });

  expect(staged.read("plugin/skills/lint/SKILL.md")).toContain("Ours.");
  expect(staged.row("skill", "lint", "kit")).toMatchObject({
    outcome: "skipped",
    notes: ["replaced by the one in .agents"],
  });
  expect(staged.json("plugin/.mcp.json").mcpServers.db.command).toBe("overlay");
  expect(staged.warnings).toContain("the server `db` of .agents replaces that of agentpack.toml");
});

test("what an agent reads there by itself is not staged again", ({ scratch }) => {
  const staged = stageFor(
    "codex",
    scratch,
    { kit },
    { files: { ".agents/skills/lint/SKILL.md": skill("lint", "Ours.") } },
  );

  expect(staged.row("skill", "lint", ".agents")).toMatchObject({ outcome: "native", deliveredAs: "lint" });
  expect(existsSync(staged.path("agentpack/local/skills/lint"))).toBe(false);
});

test("a folder named for an agent reaches that agent alone, and wins there", ({ scratch }) => {
  const files = {
    ".agents/commands/ship.md": markdown({}, "For all."),
    ".agents/codex/commands/ship.md": markdown({}, "For Codex."),
  };

  expect(stageFor("codex", scratch, {}, { files }).read("agentpack/local/skills/ship/SKILL.md")).toContain(
    "For Codex.",
  );
  expect(stageFor("claude", scratch, {}, { files }).read("plugin/commands/ship.md")).toContain("For all.");
});

test("links are followed inside the checkout only", ({ scratch }) => {
  writeFiles(scratch, { "secret.md": "Secret." });
  const files = {
    "docs/style.md": "Use tabs.",
    ".agents/AGENTS.md": link("../docs/style.md"),
    ".agents/rules/out.md": link("../../../secret.md"),
    ".agents/rules/loop": link(".."),
  };
  const staged = stageFor("claude", scratch, {}, { files });

  expect(staged.read("rules.md")).toBe("Use tabs.\n");
  expect(staged.warnings.map((warning) => warning.split(" ")[0]).sort()).toEqual([
    ".agents/rules/loop",
    ".agents/rules/out.md",
  ]);
});
