import { expect } from "vitest";
import { copilotProtocol } from "../../../src/agents/copilot/hook-protocol.ts";
import { expandSlash } from "../../../src/agents/copilot/slash.ts";
import { markdown, plugin, skill } from "../../rig/files.ts";
import { test } from "../../rig/fixtures.ts";
import { stageFor } from "../../rig/plan.ts";

const stage = (scratch, files, options) => stageFor("copilot", scratch, { kit: plugin("kit", files) }, options);

test("a slash prompt is expanded as the interactive screen would", ({ scratch }) => {
  const staged = stage(scratch, {
    "commands/plant.md": markdown({ description: "Plants" }, "Plant $1 in $2 for $1.50: $ARGUMENTS"),
    "commands/count.md": markdown({ description: "Counts" }, "Run `awk '{print $1}'`"),
  });
  const expand = (prompt) => expandSlash(prompt, staged.path(""))?.trim();

  expect(expand('/kit:plant "red tulips" $&')).toBe('Plant red tulips in $& for $1.50: "red tulips" $&');
  expect(expand("/kit:count a b")).toBe("Run `awk '{print $1}'`");
  for (const prompt of ["/plant x", "/kit:missing", "/kit:../plugin", "see /kit:plant"])
    expect(expand(prompt)).toBeUndefined();
});

test("no hook starts for skills that the model can load by itself", ({ scratch }) => {
  const staged = stage(scratch, { "skills/a/SKILL.md": skill("a") }, { env: { AGENTPACK_KEEP_ATTRIBUTION: "1" } });

  expect(() => staged.read("plugin/hooks/hooks.json")).toThrow("ENOENT");
  expect(staged.launch.env).toEqual({});
});

test("a hook sees neutral keys, and its new input goes back in Copilot's", () => {
  const payload = { sessionId: "s", cwd: "/shop", toolName: "create", toolArgs: { path: "a.txt", file_text: "x" } };
  const [call] = copilotProtocol.decode(payload, "PreToolUse");

  expect(call).toMatchObject({ tool_name: "Write", tool_input: { file_path: "/shop/a.txt", content: "x" } });
  expect(copilotProtocol.encode({ updatedInput: { content: "y" } }, "PreToolUse", payload)).toEqual({
    modifiedArgs: { path: "a.txt", file_text: "y" },
  });
});

test.for([
  ["PreToolUse", { halt: true, reason: "no" }, { permissionDecision: "deny", permissionDecisionReason: "no" }],
  ["PreToolUse", { decision: "ask", reason: "no" }, { permissionDecision: "ask", permissionDecisionReason: "no" }],
  ["PostToolUse", { decision: "deny", reason: "no" }, { additionalContext: "no" }],
  ["Stop", { decision: "deny", halt: true }, {}],
])("the answer at %s to %j", ([event, verdict, answer]) => {
  expect(copilotProtocol.encode(verdict, event, {})).toEqual(answer);
});
