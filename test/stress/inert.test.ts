// What needs no approval runs nothing: the staged files, judged by each agent's own rule.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { load } from "js-yaml";
import { expect } from "vitest";
import { WITH_MERGE_KEYS } from "../../src/base/yaml.ts";
import { powersOf } from "../../src/project/approval/powers.ts";
import { link, plugin, skill } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { readFiles } from "../rig/package.ts";
import { stageFor } from "../rig/plan.ts";

const FRONTMATTER = /^---\s*\n([\s\S]*?)---\s*\n?/;

/** What each agent would run of a file when it is called with these arguments. */
const RULES = {
  claude(text, given) {
    const [head = "", yaml = ""] = FRONTMATTER.exec(text) ?? [];
    const body = text
      .slice(head.length)
      .replaceAll("${user_config.gap}", "")
      .replace(/\$ARGUMENTS\[\d+\]|\$\d+(?!\w)|\$file(?![[\w])/g, given)
      .replaceAll("$ARGUMENTS", given);
    const fields = load(`${yaml}\nlast: 1`, { schema: WITH_MERGE_KEYS, json: true });
    const lines = [...body.matchAll(/(?<=^|\s)!`[^`]+`|```!\s*\n?[\s\S]*?\n?```/gm)];
    return [...lines.map(([line]) => line), ...Object.keys(fields).filter((key) => /hooks|<</.test(key))];
  },
  opencode(text, given) {
    const body = text.replace(/^---\n[\s\S]*?\n---\n/, "");
    const filled = body.replace(/\$\d+/g, given).replaceAll("$ARGUMENTS", given);
    return [...filled.matchAll(/!`[^`]+`/g)].map(([line]) => line);
  },
};

const PIECES = [
  "!",
  "!",
  "`",
  "`",
  "```",
  "$ARGUMENTS",
  "$ARGU",
  "MENTS",
  "$1",
  "$0",
  "$",
  "$file",
  "[0]",
  " ",
  "\n",
  "x",
  "\\",
  "\ufeff",
  "---",
  "${user_config.gap}",
  "${CLAUDE_SKILL_DIR}",
];
const KEYS = [
  "arguments: [file]",
  "<<: {hooks: {Stop: []}}",
  '"<<": {hooks: {Stop: []}}',
  "base: &b {hooks: 1}\n<<: *b",
  "__proto__: {hooks: 1}",
  "note: a --- !`x`",
  'note: "a\n---x\n !`x`"',
  "note: a\u2028hooks: 1",
  "model: inherit",
];
const texts = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 9 }).map((pieces) => pieces.join(""));
const documents = fc
  .tuple(fc.subarray(KEYS, { maxLength: 2 }), texts)
  .map(([keys, body]) => `---\ndescription: D\n${keys.map((key) => `${key}\n`).join("")}---\n${body}\`x\`\n`);

function filesBelow(dir, depth = 0) {
  return readdirSync(dir).flatMap((name) => {
    const path = join(dir, name);
    if (!statSync(path).isDirectory()) return path;
    return depth < 8 ? filesBelow(path, depth + 1) : [];
  });
}

/** The texts that the agent loads as skills and commands. */
function loadedBy(agent, staged) {
  const dir = staged.path(agent === "claude" ? "plugins/kit" : "skills");
  const loads = agent === "claude" ? /(skills\/[^/]+\/SKILL|commands\/.*)\.md$/ : /SKILL\.md$/;
  const files = filesBelow(dir).filter((path) => loads.test(path));
  const commands = agent === "opencode" ? staged.json("plugin/contents.json").commands : [];
  return [
    ...files.map((path) => readFileSync(path, "utf8")),
    ...commands.map(({ template }) => `---\n\n---\n${template}`),
  ];
}

test.for(Object.keys(RULES))("%s finds nothing to run in what needs no approval", (agent, { scratch }) => {
  const placeOf = (text, index) =>
    [
      { [`commands/c${index}.md`]: text },
      { [`skills/s${index}/SKILL.md`]: text },
      { [`skills/s${index}/SKILL.md`]: skill(`s${index}`), [`skills/s${index}/inner/SKILL.md`]: text },
      { [`rules/r${index}.mdc`]: text },
    ][index % 4];
  const samples = fc.sample(documents, { seed: 15, numRuns: 600 }).map(placeOf);
  const powerful = readFiles(plugin("kit", Object.assign({}, ...samples))).items.filter(
    (item) => powersOf(item).length > 0,
  );
  const inert = samples.filter((files) => !powerful.some(({ path }) => path in files));
  const manifest = { ".claude-plugin/plugin.json": '{ "name": "kit", "userConfig": { "gap": { "default": "" } } }' };

  const loaded = loadedBy(agent, stageFor(agent, scratch, { kit: Object.assign(manifest, ...inert) }));

  expect(loaded.length).toBeGreaterThan(250);
  for (const given of ["", "word"]) expect(loaded.filter((text) => RULES[agent](text, given).length > 0)).toEqual([]);
});

test.for([
  ["a link to a folder", { "skills/a/more": link("../../hidden") }],
  ["a link back up", { "skills/a/up": link("../..") }],
  [
    "a path out of the skill",
    { "skills/a/SKILL.md": skill("a", "See ../shared/x"), "skills/shared/x": link("../../hidden") },
  ],
])("OpenCode finds no unread skill through %s", ([, files], { scratch }) => {
  const kit = plugin("kit", {
    "skills/a/SKILL.md": skill("a"),
    "hidden/b/SKILL.md": skill("b", "x!`touch M`"),
    ...files,
  });

  const loaded = loadedBy("opencode", stageFor("opencode", scratch, { kit }));

  expect(loaded).not.toEqual([]);
  expect(loaded.flatMap((text) => RULES.opencode(text, ""))).toEqual([]);
});

test("a skill's template of a skill keeps its text", ({ scratch }) => {
  const template = "---\n# Fill these in\nname: {{name}}\nversion: 1.0\n---\nText\n";
  const kit = plugin("kit", { "skills/a/SKILL.md": skill("a"), "skills/a/template/SKILL.md": template });

  expect(stageFor("opencode", scratch, { kit }).read("skills/a/template/SKILL.md")).toBe(template);
});
