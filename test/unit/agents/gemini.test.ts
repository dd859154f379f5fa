import { parse } from "smol-toml";
import { expect } from "vitest";
import { geminiProtocol } from "../../../src/agents/gemini/hook-protocol.ts";
import { json, markdown, plugin } from "../../rig/files.ts";
import { test } from "../../rig/fixtures.ts";
import { stageFor } from "../../rig/plan.ts";

const kit = (files) => ({ "github.com/acme/kit": plugin("kit", files) });
const command = (body) => markdown({ description: "Does it" }, body);

test("numbered arguments are explained, a manual rule is a command, and the user's command wins", ({ scratch }) => {
  const files = {
    "commands/move.md": command("Move $1 to $2"),
    "commands/mine.md": command("Packaged"),
    "rules/tone.mdc": markdown({ alwaysApply: false }, "Be brief."),
  };
  const staged = stageFor("gemini", scratch, kit(files), { home: { ".gemini/commands/mine.toml": 'prompt = "Mine"' } });

  expect(parse(staged.read("extensions/kit/commands/move.toml")).prompt).toMatch(/{{args}}.*`\$1`.*Move \$1 to \$2/s);
  expect(parse(staged.read("extensions/kit/commands/tone.toml")).prompt).toContain("Be brief.");
  expect(staged.row("command", "mine").outcome).toBe("skipped");
});

test("a variable that Gemini would drop sends the server through the runner", ({ scratch }) => {
  const server = { command: "python3", env: { PYTHONPATH: "lib", KEY: "${MY_TOKEN}" } };
  const staged = stageFor("gemini", scratch, kit({ ".mcp.json": json({ mcpServers: { py: server } }) }));

  expect(staged.row("mcp", "py").outcome).toBe("converted");
  expect(staged.json("extensions/kit/gemini-extension.json").mcpServers.py.env).toEqual({ MY_TOKEN: "${MY_TOKEN:-}" });
});

test.for([
  [{ security: { allowedExtensions: ["acme"] } }, "allowedExtensions", "skipped"],
  [{ hooksConfig: { enabled: false } }, "hooksConfig", "converted"],
])("the setting %j is reported", ([settings, word, commandOutcome], { scratch }) => {
  const hooks = { Stop: [{ hooks: [{ type: "command", command: "true" }] }] };
  const files = { "commands/go.md": command("Go"), "hooks/hooks.json": json({ hooks }) };
  const staged = stageFor("gemini", scratch, kit(files), { home: { ".gemini/settings.json": json(settings) } });

  expect([staged.row("hook", "Stop").outcome, staged.row("command", "go").outcome]).toEqual([
    "skipped",
    commandOutcome,
  ]);
  expect(staged.launch.warnings).toEqual([expect.stringContaining(word)]);
});

test.for([
  [{ tool_name: "read_file", tool_input: { file_path: "a" } }, [["Read", { file_path: "/shop/a" }]]],
  [{ tool_name: "mcp_a_b_c", mcp_context: { server_name: "a_b", tool_name: "c" } }, [["mcp__a_b__c", {}]]],
  [
    { tool_name: "web_fetch", tool_input: { prompt: "Compare https://a.example and https://b.example" } },
    ["https://a.example", "https://b.example"].map((url) => ["WebFetch", { url }]),
  ],
])("a script sees %j in neutral words", ([payload, calls]) => {
  const decoded = geminiProtocol.decode({ cwd: "/shop", ...payload }, "PreToolUse");

  expect(decoded.map((call) => [call.tool_name, call.tool_input])).toMatchObject(calls);
});

test("a failed tool is a failure only", () => {
  const payload = { tool_name: "glob", tool_response: { error: { message: "No" } } };

  expect(geminiProtocol.decode(payload, "PostToolUse")).toEqual([]);
  expect(geminiProtocol.decode(payload, "PostToolUseFailure")).toMatchObject([{ error: "No" }]);
});

test("an objection after a tool leaves its result in place", () => {
  const answer = geminiProtocol.encode({ decision: "deny", reason: "Lint fails" }, "PostToolUse", {});

  expect(answer.decision).toBeUndefined();
  expect(answer.hookSpecificOutput.additionalContext).toBe("Lint fails");
});
