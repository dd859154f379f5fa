import { existsSync } from "node:fs";
import { basename } from "node:path";
import { expect } from "vitest";
import { AGENTS } from "../../src/agents/registry.ts";
import { json, listFiles, plugin } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { stageFor } from "../rig/plan.ts";
import { portablePlugin } from "../rig/portable-plugin.ts";

const RUNNER_SPEC = "run/servers/toy.json";

test.for(AGENTS.map(({ id }) => id))("%s gets a portable server's folder and variables", (id, { scratch }) => {
  const staged = stageFor(id, scratch, { kit: portablePlugin("") });
  const files = listFiles(staged.path(".")).filter((file) => /\.(json|toml)$/.test(file));
  const text = [...staged.launch.args, ...Object.values(staged.launch.env ?? {}), ...files.map(staged.read)].join("\n");

  expect(text).toMatch(new RegExp(`cwd\\W+[^\\n"]*/${basename(staged.rootOf("kit"))}`));
  expect(text).toMatch(/PLUGIN_ROOT.*PLUGIN_DATA/s);
  expect(staged.row("mcp", "toy").outcome).toMatch(/native|converted/);
});

test("only its command is a path in the plugin, and its `env` cannot replace the plugin's folders", ({ scratch }) => {
  const fields = { command: "./server.mjs", args: ["./server.mjs"], cwd: "${PLUGIN_DATA}", env: { PLUGIN_ROOT: "x" } };
  const staged = stageFor("claude", scratch, { kit: portablePlugin("", fields) });
  const { definition } = staged.json(RUNNER_SPEC);

  expect(definition).toMatchObject({
    command: `${staged.rootOf("kit")}/server.mjs`,
    args: ["./server.mjs"],
    cwd: definition.env.PLUGIN_DATA,
    env: { PLUGIN_ROOT: staged.rootOf("kit") },
  });
  expect(existsSync(definition.cwd)).toBe(true);
});

test("the same plugin's server for Claude Code still starts in the project", ({ scratch }) => {
  const files = plugin("kit", { ...portablePlugin(""), ".mcp.json": json({ toy: { command: "toy" } }) });
  expect(stageFor("claude", scratch, { kit: files }).row("mcp", "toy").outcome).toBe("native");
});

test.for([
  ["node server.mjs", 2],
  ["uv run server", 2],
  ["npx -y srv --config=server.mjs", 2],
  ["uvx --from . srv", 2],
  ["npx -y srv", 1],
])("`%s` in two plugins: %d arrive", ([line, count], { scratch }) => {
  const [command, ...args] = line.split(" ");
  const pluginNamed = (name) => portablePlugin(name, { command, args });
  const staged = stageFor("amp", scratch, { one: pluginNamed("one"), two: pluginNamed("two") });

  expect(listFiles(staged.path("run/servers"))).toHaveLength(count);
});

test.for([
  ["node dist/index.js", "degraded"],
  ["docker run -i image node dist/index.js", "converted"],
])("`%s` without that file is %s", ([line, outcome], { scratch }) => {
  const [command, ...args] = line.split(" ");
  expect(stageFor("claude", scratch, { kit: portablePlugin("", { command, args }) }).row("mcp", "toy").outcome).toBe(
    outcome,
  );
});
