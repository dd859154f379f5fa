import { describe, expect, test } from "vitest";
import { describeWarning } from "../../src/model/diagnostic.ts";
import { limitsFrom } from "../../src/model/limits.ts";
import { json, link, markdown, plugin, skill } from "../rig/files.ts";
import { readFiles } from "../rig/package.ts";

const manifest = (fields) => ({ ".claude-plugin/plugin.json": json({ name: "tools", ...fields }) });
const found = ({ items }) => items.map((item) => `${item.kind} ${item.slug ?? item.name} ${item.path}`);
const sharedRoot = { plugins: ["tools", "other"].map((name) => ({ name, source: "./", skills: ["./skills/a"] })) };

test.each([
  {
    title: "a folder of item directories",
    files: {
      "skills/g/a/SKILL.md": skill("a"),
      "skills/g/a/in/SKILL.md": skill("in"),
      "docs/x/SKILL.md": skill("x"),
      ".cursor/rules/r.mdc": "R",
      "agents/b.agent.md": "B",
    },
    items: ["skill a skills/g/a/SKILL.md", "subagent b agents/b.agent.md", "rule r .cursor/rules/r.mdc"],
  },
  {
    title: "files that are no items",
    files: {
      "commands/README.md": "x",
      "commands/CLAUDE.md": "x",
      "commands/a.md.tmpl": "x",
      "commands/._a.md": "x",
      "agents/openai.yaml": "a: 1",
      "commands/security.md": "x",
      "commands/_conventions.md": "x",
    },
    items: ["command conventions commands/_conventions.md", "command security commands/security.md"],
  },
  {
    title: "a bare skill",
    files: { "SKILL.md": skill("other"), "agents/a.md": "A", "skills/g/b/SKILL.md": skill("b") },
    items: ["skill kit SKILL.md"],
    warnings: ["agentpack add github.com/acme/kit/skills/g/b"],
  },
  {
    title: "a plugin's only skill at its root",
    files: plugin("tools", { "SKILL.md": skill("x") }),
    items: ["skill tools SKILL.md"],
  },
  {
    title: "a root skill beside others",
    files: plugin("tools", { "SKILL.md": skill("x"), "skills/a/SKILL.md": skill("a") }),
    items: ["skill a skills/a/SKILL.md"],
    warnings: ["SKILL.md is skipped"],
  },
  {
    title: "an index of skills",
    files: { "skills/SKILL.md": skill("x"), "skills/a/SKILL.md": skill("a") },
    items: ["skill kit skills/SKILL.md", "skill a skills/a/SKILL.md"],
  },
  {
    title: "declared paths and globs",
    files: {
      ...manifest({ skills: [".", "./skills/", "more/**/SKILL.md", "gone"], commands: ["x/*.md", ".\\y\\d.md"] }),
      "SKILL.md": skill("r"),
      "skills/a/SKILL.md": skill("a"),
      "more/b/SKILL.md": skill("b"),
      "more/b/in/SKILL.md": skill("in"),
      "x/c.md": "C",
      "y/d.md": "D",
    },
    items: [
      "skill a skills/a/SKILL.md",
      "skill tools SKILL.md",
      "skill b more/b/SKILL.md",
      "command c x/c.md",
      "command d y/d.md",
    ],
  },
  {
    title: "declared paths that cannot be followed",
    files: {
      ...manifest({ commands: ["../up", "/etc", 7], hooks: "gone.json", mcpServers: "a.mcpb" }),
      "commands/a.md": "A",
      "agents/b.md": "B",
    },
    items: ["subagent b agents/b.md"],
    warnings: ["../up, named by", "/etc, named by", "is not a path", "not a .json file", "gone.json is declared"],
  },
  {
    title: "a catalog entry that shares its folder",
    files: {
      ...manifest({ skills: ["./skills/a"] }),
      ".claude-plugin/marketplace.json": json(sharedRoot),
      "skills/a/SKILL.md": skill("a"),
      "skills/b/SKILL.md": skill("b"),
    },
    items: ["skill a skills/a/SKILL.md"],
  },
  {
    title: "links",
    files: {
      "lib/real/SKILL.md": skill("a"),
      "skills/a": link("../lib/real"),
      "skills/again": link("a"),
      "skills/self": link("self"),
      "commands/gone.md": link("none.md"),
      "commands/up": link(".."),
      "notes.md": "N",
    },
    items: ["skill a lib/real/SKILL.md"],
    warnings: ["Skipped 2 links to nothing: commands/gone.md, skills/self"],
  },
  {
    title: "equal names",
    files: {
      "rules/go/style.md": "G",
      "rules/style.md": "S",
      "skills/g/a/SKILL.md": skill("1"),
      "skills/h/a/SKILL.md": skill("2"),
      "skills/a-2/SKILL.md": skill("3"),
      "commands/a.md": "A",
      ".claude/commands/a.md": "A",
    },
    items: [
      "skill a-2 skills/a-2/SKILL.md",
      "skill a skills/g/a/SKILL.md",
      "skill a-3 skills/h/a/SKILL.md",
      "command a commands/a.md",
      "rule go-style rules/go/style.md",
      "rule style rules/style.md",
    ],
    warnings: ["so it is named `a-3`"],
  },
  {
    title: "bad items among good ones",
    files: {
      ".claude-plugin/plugin.json": "{",
      "skills/low/skill.md": "x",
      "commands/empty.md": "\n",
      "commands/ok.md": "Fine\u200b",
      "agents/open.md": "---\ntools: Read\n",
    },
    items: ["command ok commands/ok.md"],
    warnings: [
      "plugin.json is not valid JSON (line 1",
      "not named SKILL.md",
      "empty.md is empty",
      "U+200B on line 1",
      "no closing",
    ],
  },
  {
    title: "a plugin that only requires others",
    files: { ".claude-plugin/plugin.json": json({ name: "suite", dependencies: ["core", "docs@market"] }) },
    items: [],
    warnings: ["only requires other plugins: core, docs"],
  },
  {
    title: "a hosted connector",
    files: plugin("tools", { ".app.json": "{}" }),
    items: [],
    warnings: ["hosted connector"],
  },
  {
    title: "items that are copied in later",
    files: manifest({ skills: "./skills/a" }),
    items: [],
    warnings: ["empty at this commit"],
  },
])("$title", ({ files, items, warnings = [] }) => {
  const content = readFiles(files);
  expect(found(content)).toEqual(items);
  expect(content.warnings.map(describeWarning)).toEqual(warnings.map((part) => expect.stringContaining(part)));
});

test("the Claude Code manifest describes the package, and a generated version does not count", () => {
  const files = { ...manifest({ license: "MIT" }), ".codex-plugin/plugin.json": json({ name: "x", version: "1.0.0" }) };
  expect(readFiles(files)).toMatchObject({ name: "tools", license: "MIT", version: undefined });
  expect(readFiles(manifest({ version: "2.0.0" })).version).toBe("2.0.0");
});

describe("limits", () => {
  const hook = (command) => json({ hooks: { stop: [{ command }] } });

  test.each([
    ["MARKDOWN_BYTES", "rules/a.md", "x".repeat(21)],
    ["FRONTMATTER_BYTES", "rules/a.md", markdown({ key: "x".repeat(21) }, "")],
    ["DESCRIPTION_BYTES", "rules/a.md", markdown({ description: "x".repeat(21) }, "")],
    ["NAME_LENGTH", `rules/${"x".repeat(21)}.md`, "x"],
    ["CONFIG_BYTES", "hooks.json", hook("x")],
    ["HOOK_COMMAND_BYTES", "hooks.json", hook("x".repeat(21))],
  ])("an item over %s is skipped alone", (limit, path, text) => {
    const files = { [path]: text, "commands/ok.md": "Fine" };
    const content = readFiles(files, { env: { [`AGENTPACK_MAX_${limit}`]: "20" } });
    expect(found(content)).toEqual(["command ok commands/ok.md"]);
    expect(content.warnings.map(describeWarning)).toEqual([
      expect.stringMatching(`${path} is over the limit of 20 .*AGENTPACK_MAX_${limit}`),
    ]);
    expect(readFiles(files).items).toHaveLength(2);
  });

  test.each(["ITEMS", "HOOK_HANDLERS"])("a package over %s is refused", (limit) => {
    const read = () => readFiles({ "hooks.json": hook("x") }, { env: { [`AGENTPACK_MAX_${limit}`]: "0" } });
    expect(read).toThrow("github.com/acme/kit is over the limit of 0");
  });

  test("a size takes a unit, and anything else is refused", () => {
    expect(limitsFrom({ AGENTPACK_MAX_FILE_BYTES: "2 GB" }).fileBytes).toBe(2 ** 31);
    expect(() => limitsFrom({ AGENTPACK_MAX_ITEMS: "many" })).toThrow("AGENTPACK_MAX_ITEMS is `many`");
  });
});
