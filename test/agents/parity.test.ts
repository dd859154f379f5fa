// Published plugins on the agent that they were written for: natively, and through agentpack.

import { cpSync, existsSync } from "node:fs";
import { basename, join } from "node:path";
import { expect } from "vitest";
import { corpusPackages, describeCorpus, unpackCatalog } from "../rig/corpus.ts";
import { json, writeFiles } from "../rig/files.ts";
import { readJson } from "../rig/stand-in.ts";
import { eachAgent } from "./rig/fixtures.ts";

const packagesOf = (repo) => corpusPackages().filter(({ catalog }) => catalog.repo === repo);
const folderOf = ({ catalog, path }) => join(unpackCatalog(catalog), path);

const CLAUDE_OPTIONS = {
  args: ["--output-format=stream-json", "--verbose", "--strict-mcp-config", '--settings={"disableAllHooks":true}'],
  env: { SLASH_COMMAND_TOOL_CHAR_BUDGET: "900000" },
};

/** What Claude Code says that it loaded, and the lines in which it offers each of those to the model. */
function claudesLists({ stdout, first }) {
  const { skills, slash_commands, agents } = JSON.parse(stdout.split("\n").find((line) => line.includes('"init"')));
  const offers = first.text.split("\n").filter((line) => /^- [\w.-]+:\w/.test(line));
  return Object.fromEntries(
    Object.entries({ skills, slash_commands, agents, offers }).map(([kind, list]) => [kind, list.toSorted()]),
  );
}

describeCorpus("published plugins", () => {
  eachAgent(
    (test) => {
      test("list the same skills, commands and subagents as when loaded by themselves", async ({ agent, project }) => {
        const folders = packagesOf("anthropics/claude-plugins-official").map(folderOf);
        await project.succeed("add", "--no-sync", ...folders);

        const args = [...CLAUDE_OPTIONS.args, ...folders.map((folder) => `--plugin-dir=${folder}`)];
        const native = claudesLists(await agent.plain("Hello", { ...CLAUDE_OPTIONS, args }));

        expect(native.agents).toContain("feature-dev:code-reviewer");
        expect(claudesLists(await agent.launch("Hello", CLAUDE_OPTIONS))).toEqual(native);
      });

      test("that share a catalog's root list what they do when installed from it", async ({ agent, project }) => {
        // The corpus holds only some of the catalog's skills.
        const root = copyWithoutCode(unpackCatalog("anthropics-skills"), join(project.user.dir, "market"));
        const { plugins: listed } = readJson(join(root, ".claude-plugin/marketplace.json"));
        const plugins = listed
          .map((entry) => ({ ...entry, skills: entry.skills.filter((path) => existsSync(join(root, path))) }))
          .filter(({ skills }) => skills.length > 0);
        writeFiles(root, {
          ".claude-plugin/marketplace.json": json({ name: "market", owner: { name: "a" }, plugins }),
        });
        await project.succeed("add", "--no-sync", root, ...plugins.flatMap(({ name }) => ["--plugin", name]));
        const ours = claudesLists(await agent.launch("Hello", CLAUDE_OPTIONS));

        await agent.own("plugin", "marketplace", "add", root);
        for (const { name } of plugins) await agent.own("plugin", "install", `${name}@market`);

        expect(ours.skills).toContain("example-skills:mcp-builder");
        expect(ours).toEqual(claudesLists(await agent.plain("Hello", CLAUDE_OPTIONS)));
      });
    },
    ["claude"],
  );

  eachAgent(
    (test) => {
      // Codex cuts a long list of skills, so the plugins come in groups.
      const GROUPS = 5;
      const options = { args: ["-c", "skills.max_context_tokens=10000"] };
      const skillsIn = ({ first }) =>
        [...first.text.matchAll(/^- ([\w.-]+:.+?): .*\(file: /gm)].map(([, name]) => name);

      test.for([...Array(GROUPS).keys()])(
        "list every native skill under its name, and report the rest as converted (group %i)",
        async (group, { agent, project, user }) => {
          const market = join(user.dir, "market");
          const folders = packagesOf("openai/plugins")
            .filter(({ expected }) => expected.skills.length + expected.commands.length > 0)
            .filter((_entry, index) => index % GROUPS === group)
            .map((entry) => copyWithoutCode(folderOf(entry), join(market, entry.path)));
          const plugins = folders.map((folder) => ({
            name: readJson(join(folder, ".codex-plugin/plugin.json")).name,
            source: { source: "local", path: `./plugins/${basename(folder)}` },
          }));
          writeFiles(market, { ".agents/plugins/marketplace.json": json({ name: "market", plugins }) });
          await project.succeed("add", "--no-sync", ...folders);
          const ours = skillsIn(await agent.launch("Hello", options));
          const { items } = await project.json("status", "--agent", "codex");

          await agent.own("plugin", "marketplace", "add", market);
          for (const { name } of plugins) await agent.own("plugin", "add", `${name}@market`);
          const native = skillsIn(await agent.plain("Hello", options));

          const converted = items.filter(({ outcome }) => outcome === "converted").map((row) => row.delivered_as);
          expect(native.length).toBeGreaterThan(30);
          expect(native.filter((name) => !ours.includes(name))).toEqual([]);
          expect(ours.filter((name) => !native.includes(name) && !converted.includes(name))).toEqual([]);
        },
      );
    },
    ["codex"],
  );
});

/** Codex has no switch for the servers of all plugins. */
function copyWithoutCode(from, to) {
  cpSync(from, to, { recursive: true, filter: (path) => !/\/(\.mcp|hooks)\.json$/.test(path) && existsSync(path) });
  return to;
}
