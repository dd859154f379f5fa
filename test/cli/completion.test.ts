import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { listFiles, writeFiles } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { AGENTPACK, start } from "../rig/user.ts";

const MANIFEST = `[dependencies]
"github.com/acme/lint" = {}
[modes.review]
[mcp.servers."a:b $(touch ran)"]
command = "x"
`;

test("the bash script completes commands, flags and the project's names, and only reads", async ({
  user,
  project,
  forge,
}) => {
  project.write({ "agentpack.toml": MANIFEST });
  writeFiles(user.agentpackHome, { "environments/team/agentpack.toml": "[modes.shared]" });
  symlinkSync(AGENTPACK, join(user.bin, "agentpack"));
  const script = (await project.succeed("completion", "bash")).stdout;
  const ask = `${script}
    COMP_LINE="agentpack $1" COMP_POINT=$((10 + \${#1}))
    _agentpack agentpack "\${1##*[ :=]}"
    echo "\${COMPREPLY[*]}"`;
  const expected = {
    "env re": "restore",
    "sync --fro": "--frozen",
    "claude --mode ": "default review",
    "pi --mode ": "",
    "--env team sync --mode=s": "shared",
    "env use ": "team",
    "remove ": "github.com/acme/lint",
    "eject claude co": "codex copilot",
    "mcp add a --type ": "http sse",
    "mcp remove a:": String.raw`b\ \$\(touch\ ran\)`,
    "--env missing remove ": "",
  };
  const answers = Object.keys(expected).map(async (line) => {
    const { stdout } = await start("bash", ["--norc", "-c", ask, "bash", line], { cwd: project.dir, env: user.env })
      .done;
    return [line, stdout.trim()];
  });

  expect(Object.fromEntries(await Promise.all(answers))).toEqual(expected);
  expect([listFiles(project.dir), listFiles(user.agentpackHome).length, forge.requests]).toEqual([
    ["agentpack.toml"],
    1,
    [],
  ]);
});
