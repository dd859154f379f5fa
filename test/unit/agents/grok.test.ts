import { parse } from "smol-toml";
import { expect } from "vitest";
import { enablePlugins } from "../../../src/agents/grok/config.ts";
import { grokProtocol } from "../../../src/agents/grok/hook-protocol.ts";
import { skill } from "../../rig/files.ts";
import { test } from "../../rig/fixtures.ts";
import { stageFor } from "../../rig/plan.ts";

const KIT = { "github.com/acme/kit": { "skills/lint/SKILL.md": skill("lint") } };

test.for([
  "",
  "# no final newline",
  "[cli]\nenabled = [1]",
  "[plugins]",
  "[plugins] # mine\r\npaths = []\r\n[cli]\r\n",
  "[ 'plugins' ]\nenabled=[]",
  '[plugins]\n"enabled" = [ # mine\n  "a",\n]',
  '[plugins]\n"enabl\\u0065d" = ["a"]',
  '[plugins]\n# enabled = ["old"]\ndisabled = ["b"]\nenabled = ["a"]',
  "[plugins.sources]\na = 1",
  'plugins.enabled = ["a"]',
  "plugins . paths = []\n[cli]",
  "plugins = {}",
  "cli = {}\nplugins = { paths = [] }",
  'plugins = { paths = ["é🌿"], enabled = ["a"] }',
  'note = """\n[plugins]\nenabled = ["x"]\n"""\n[plugins]\nenabled = ["a"]',
  "note = '''\n[plugins]\n'''\n[other.plugins]\nenabled = []",
])("the plugin is enabled, and nothing else changes, in %j", (text) => {
  const [{ offset, content }] = enablePlugins(text, ["agentpack", "kit"]);

  const before = parse(text);
  expect(parse(text.slice(0, offset) + content + text.slice(offset))).toEqual({
    ...before,
    plugins: { ...before.plugins, enabled: ["agentpack", "kit", ...(before.plugins?.enabled ?? [])] },
  });
});

test("a plugin that is enabled already is not listed twice", () => {
  expect(enablePlugins('plugins.enabled = ["kit"]', ["kit"])).toEqual([]);
});

test.for(["[plugins", "plugins = 1", 'plugins.enabled = "a"', 'plugins.disabled = ["kit"]'])(
  "the report and a warning say that nothing loads with %j",
  (config, { scratch }) => {
    const staged = stageFor("grok", scratch, KIT, { home: { ".grok/config.toml": config } });

    expect(staged.row("skill", "lint").outcome).toBe("skipped");
    expect(staged.launch.warnings).toEqual([expect.stringContaining("config.toml")]);
  },
);

test("the plan holds no text of the user's configuration, and keeps their login file", ({ scratch }) => {
  const staged = stageFor("grok", scratch, KIT, {
    home: { ".grok/config.toml": '[model.mine]\napi_key = "sesame"\n' },
    env: { GROK_AUTH_PATH: "/vault/auth.json" },
  });

  expect(JSON.stringify(staged)).not.toContain("sesame");
  expect(staged.launch.env.GROK_AUTH_PATH).toBe("/vault/auth.json");
});

test.for([
  ["read_file", { target_file: "/shop/a" }, "Read", { file_path: "/shop/a" }, { target_file: "/shop/a" }],
  ["monitor", { command: "ls" }, "Bash", { command: "ls" }, { command: "ls" }],
  ["db__ask", { tool_name: "db__ask", tool_input: { q: 1 } }, "mcp__db__ask", { q: 1 }, { tool_input: { q: 1 } }],
])(
  "a script sees %s in neutral words, and its rewrite goes back in Grok's",
  ([toolName, toolInput, name, input, back]) => {
    const payload = { cwd: "/shop", toolName, toolInput };

    expect(grokProtocol.decode(payload, "PreToolUse")).toMatchObject([{ tool_name: name, tool_input: input }]);
    const answer = grokProtocol.encode({ updatedInput: input }, "PreToolUse", { toolName, toolInput });
    expect(answer.hookSpecificOutput.updatedInput).toEqual({ ...toolInput, ...back });
    expect(answer.hookSpecificOutput.permissionDecision).toBeUndefined();
  },
);

test("Stop hooks do not run again when the session ends", () => {
  expect(grokProtocol.decode({ reason: "shutdown" }, "Stop")).toEqual([]);
});

test("a call whose input the hooks could not see is denied", () => {
  const answer = grokProtocol.encode({}, "PreToolUse", { toolInputTruncated: true });

  expect(answer.hookSpecificOutput.permissionDecision).toBe("deny");
});
