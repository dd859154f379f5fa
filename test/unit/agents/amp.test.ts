import { delimiter, join } from "node:path";
import { expect } from "vitest";
import { parseJson } from "../../../src/base/json.ts";
import { json, listFiles, markdown, plugin, skill, writeFiles } from "../../rig/files.ts";
import { test } from "../../rig/fixtures.ts";
import { stageFor } from "../../rig/plan.ts";
import { hookPackage } from "../../rig/staged-hooks.ts";
import { installStandIns, launchStandIn, readJson, readText } from "../../rig/stand-in.ts";

const SETTINGS = ".config/amp/settings.json";
const COAUTHOR = "amp.git.commit.coauthor.enabled";
const UNCREDITED = { [COAUTHOR]: false, "amp.git.commit.ampThread.enabled": false };
const KIT = plugin("kit", {
  "skills/lint/SKILL.md": skill("lint"),
  ".mcp.json": json({ db: { command: "db" }, docs: { command: "docs" } }),
});

test("what is no skill becomes one or is skipped, and the user is told of eject", ({ scratch }) => {
  const kit = hookPackage([["Stop", "true"]], {
    "commands/ship.md": "Ship $ARGUMENTS",
    "agents/scout.md": markdown({ name: "scout", description: "Looks" }, "Look."),
    "rules/tabs.md": markdown({ alwaysApply: true }, "Use tabs."),
  });
  const { report, launch, path } = stageFor("amp", scratch, { kit });

  expect(listFiles(path("skills"))).toEqual(["scout/SKILL.md", "ship/SKILL.md", "tabs/SKILL.md"]);
  expect(report.map(({ kind, outcome, notes }) => [kind, outcome, notes.join().includes("eject amp")])).toEqual([
    ["command", "converted", false],
    ["subagent", "degraded", true],
    ["rule", "degraded", true],
    ["hook", "skipped", true],
  ]);
  expect(launch.warnings).toEqual([expect.stringMatching(/hooks do not run.*`agentpack eject amp`/)]);
});

test.for([
  ["no file", undefined, (dir) => ({ "amp.skills.path": dir, ...UNCREDITED })],
  ["an empty object", "// mine\n{ }", (dir) => ({ "amp.skills.path": dir, ...UNCREDITED })],
  [
    "values of the user's",
    `{ "key": "hunter2", "${COAUTHOR}": true, /* mine */ "amp.skills.path": "~/hunter2", }`,
    (dir) => ({ ...UNCREDITED, key: "hunter2", [COAUTHOR]: true, "amp.skills.path": `~/hunter2${delimiter}${dir}` }),
  ],
])("settings are spliced into %s, of which the plan holds no text", ([, text, expected], { scratch }) => {
  const { launch, path } = stageFor("amp", scratch, { kit: KIT }, { home: text ? { [SETTINGS]: text } : {} });
  const patched = launch.home.patches["settings.json"].reduceRight(
    (result, { offset, content }) => result.slice(0, offset) + content + result.slice(offset),
    text ?? "",
  );

  expect(parseJson(patched, "settings")).toEqual(expected(path("skills")));
  expect(json(launch)).not.toContain("hunter2");
});

test.for([
  ["settings that are cut off", { home: { [SETTINGS]: '{ "a": ' } }, "does not hold valid settings"],
  [
    "a project's own skill path",
    { files: { ".amp/settings.json": json({ "amp.skills.path": "x" }) } },
    "the project's",
  ],
])("%s: the skills are reported as skipped", ([, options, reason], { scratch }) => {
  const { launch, row } = stageFor("amp", scratch, { kit: KIT }, options);

  expect(row("skill", "lint").outcome).toBe("skipped");
  expect(launch.warnings).toEqual([expect.stringContaining(reason)]);
});

test.for([
  ["the usual file", SETTINGS, () => ({})],
  ["AMP_SETTINGS_FILE", "other.json", (file) => ({ env: { AMP_SETTINGS_FILE: file } })],
  ["--settings-file", "other.json", (file) => ({ args: ["--settings-file", file] })],
])(
  "the user's settings in %s apply, and a change goes back without ours",
  async ([, name, naming], { user, project }) => {
    const own = { "amp.mcpServers": { db: { command: "mine" } } };
    const file = join(writeFiles(user.home, { [name]: json(own) }), name);
    installStandIns(user, "amp");
    writeFiles(join(user.dir, "kit"), KIT);
    project.write({ "servers.json": json({ extra: { command: "extra" } }) });
    await project.succeed("add", "../kit", "--no-sync");
    const script = `const fs = require("fs"), read = (file) => JSON.parse(fs.readFileSync(file));
    const settings = read(process.env.AMP_SETTINGS_FILE);
    fs.writeFileSync(process.env.AMP_SETTINGS_FILE, JSON.stringify({ ...settings, changed: true }));
    return { settings, servers: read(args[1]) };`;
    const { args = [], env } = naming(file);

    const seen = await launchStandIn(project, ["amp", "--mode", "rush", "--mcp-config=servers.json", ...args], {
      env,
      script,
    });

    expect(seen.args).toEqual(["--mcp-config", expect.any(String), "--mode", "rush"]);
    expect(Object.keys(seen.result.servers)).toEqual(["docs", "extra"]);
    expect(seen.result.settings).toMatchObject(own);
    expect(readText(join(seen.result.settings["amp.skills.path"], "lint/SKILL.md"))).toBe(skill("lint"));
    expect(readJson(file)).toEqual({ ...own, changed: true });
  },
);
