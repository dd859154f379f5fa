import { expect, test } from "vitest";
import { describeWarning } from "../../src/model/diagnostic.ts";
import { json, link, markdown, plugin, skill } from "../rig/files.ts";
import { readFiles } from "../rig/package.ts";

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const skillWith = (fields, body = "Text") => ({ "skills/a/SKILL.md": markdown({ description: "A", ...fields }, body) });
const ruleFor = (glob) => ({ "rules/a.md": markdown({ globs: `"${glob}"` }, "Rule") });
const CHOICES = "{a,b}".repeat(40);
const LINKS = times(30, (level) => ["x", "y"].map((name) => [`skills/a/${level}/${name}`, link(`../${level + 1}`)]));

test.for([
  ["GLOB_CHOICES", ruleFor(CHOICES)],
  ["GLOB_CHOICES", skillWith({ paths: `["${CHOICES}"]` })],
  ["GLOB_CHOICES", { ".claude-plugin/plugin.json": json({ name: "kit", commands: CHOICES }) }],
  ["GLOB_LENGTH", ruleFor("a".repeat(70_000))],
  ["GLOB_LENGTH", { "agents/a.md": markdown({ tools: `Read(${"a".repeat(70_000)})` }, "Text") }],
  ["GLOB_LENGTH", { "hooks/hooks.json": json({ Stop: [{ command: "x", if: `Edit(${"a".repeat(70_000)})` }] }) }],
  ["GLOB_WILDCARDS", ruleFor("*a".repeat(30))],
  ["LISTED_WILDCARDS", { ".claude-plugin/plugin.json": json({ name: "kit", commands: "*a*a*a*a*b" }) }],
  ["FRONTMATTER_BYTES", skillWith({ one: `&a ${"a".repeat(20_000)}`, many: `[${times(500, () => "*a")}]` })],
  ["FRONTMATTER_KEYS", skillWith(Object.fromEntries(times(1200, (index) => [`key${index}`, 1])))],
  ["SHELL_LINE_BYTES", skillWith({}, `!\`a${" ".repeat(100_000)}b\``)],
  ["PACKAGE_FILES", { ...skillWith({}), ...Object.fromEntries(LINKS.flat()) }],
])("small input that would cost much is skipped alone, under AGENTPACK_MAX_%s", ([limit, files]) => {
  const { items, warnings } = readFiles(plugin("kit", { "skills/fine/SKILL.md": skill("fine"), ...files }));

  expect(items.map(({ name }) => name)).toEqual(["fine"]);
  expect(warnings.map(describeWarning)).toContainEqual(
    expect.stringMatching(`over the limit of .* skipped. Set AGENTPACK_MAX_${limit} `),
  );
});
