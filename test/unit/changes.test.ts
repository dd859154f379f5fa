import { expect } from "vitest";
import { compareVersions } from "../../src/features/changes/package.ts";
import { readPackage } from "../../src/pipeline/read/read.ts";
import { json, markdown, plugin, writeFiles } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { portablePlugin } from "../rig/portable-plugin.ts";
import { treeOf } from "../rig/tree.ts";

const hook = (command, more) => ({
  "hooks/hooks.json": json({ hooks: { Stop: [{ hooks: [{ type: "command", command, ...more }] }] } }),
});
const server = (definition) => ({ ".mcp.json": json({ mcpServers: { db: definition } }) });
const command = (fields) => ({ "commands/go.md": markdown({ description: "Go", ...fields }, "Go.") });

test.for([
  ["a hook's line", hook("a"), hook("b"), ["- hook Stop: a", "+ hook Stop: b"]],
  ["a key that the line leaves out", hook("a"), hook("a", { timeout: 9 }), ["~ hook Stop: a (changed: timeout)"]],
  [
    "a server",
    server({ command: "a" }),
    server({ command: "a", args: ["-x"] }),
    ["- server db: a", "+ server db: a -x"],
  ],
  ["allowed tools", command({}), command({ "allowed-tools": "Bash" }), ["+ command go has allowed-tools: Bash"]],
  [
    "a script, and not its namesake",
    { ...hook("sh ${CLAUDE_PLUGIN_ROOT}/hooks/a.sh"), "hooks/a.sh": "1", "old/hooks/a.sh": "1" },
    { "hooks/a.sh": "2", "old/hooks/a.sh": "2" },
    ["~ file hooks/a.sh, run by hook Stop"],
  ],
  [
    "code behind a package script",
    {
      ...server({ command: "bun", args: ["run", "--cwd", "${CLAUDE_PLUGIN_ROOT}", "start"] }),
      "package.json": json({ scripts: { start: "bun server.ts" } }),
      "server.ts": 'import "./lib";',
    },
    { "lib/index.ts": "1", "unused.ts": "2" },
    ["~ 1 file that running code names or imports: lib/index.ts"],
  ],
  [
    "the project file of a server that starts in its plugin",
    {
      ...portablePlugin("", { command: "uv", args: ["run", "srv"] }),
      ".claude-plugin/plugin.json": json({ name: "kit", mcpServers: "./mcp.json" }),
    },
    { "uv.lock": "2" },
    ["+ file uv.lock, run by server toy"],
  ],
])("a change to what runs is found: %s", ([, files, changes, expected], { scratch }) => {
  const [before, after] = [files, { ...files, ...changes }].map((version, index) => {
    writeFiles(`${scratch}/${index}`, plugin("kit", version));
    const tree = treeOf(`${scratch}/${index}`);
    return { tree, content: readPackage(tree, "kit") };
  });
  expect(compareVersions(before, after).powers.map(({ sign, text }) => `${sign} ${text}`)).toEqual(expected);
});
