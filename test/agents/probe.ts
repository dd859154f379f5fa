import { json, markdown, plugin } from "../rig/files.ts";
import { toyServerSource } from "./rig/toy-server.ts";

/** Texts that occur nowhere but in the probe, so finding one in a request shows that its item arrived. */
export const MARKS = {
  skillDescription: "Use when ferns need water",
  skillBody: "PROBE-SKILL-BODY",
  commandBody: "PROBE-COMMAND-BODY",
  subagentDescription: "Counts flower beds",
  subagentBody: "PROBE-SUBAGENT-BODY",
  rule: "PROBE-RULE-BODY",
  hookReason: "PROBE-HOOK-REASON",
};

const GUARD = `import { json } from "node:stream/consumers";
const { tool_input } = await json(process.stdin);
if (tool_input.command.includes("forbidden")) {
  console.error("${MARKS.hookReason}");
  process.exit(2);
}
`;

/** A plugin with one item of each kind that every agent can take. Its hook blocks shell calls that say "forbidden". */
export const probe = () =>
  plugin("probe", {
    "skills/probe-skill/SKILL.md": markdown(
      { name: "probe-skill", description: MARKS.skillDescription },
      MARKS.skillBody,
    ),
    "commands/probe-command.md": markdown({ description: "Plants something" }, `${MARKS.commandBody} $ARGUMENTS`),
    "agents/probe-subagent.md": markdown(
      { name: "probe-subagent", description: MARKS.subagentDescription },
      MARKS.subagentBody,
    ),
    "rules/probe-rule.md": markdown({ alwaysApply: true }, MARKS.rule),
    "hooks/guard.mjs": GUARD,
    "hooks/hooks.json": json({
      hooks: {
        PreToolUse: [
          { matcher: "Bash", hooks: [{ type: "command", command: 'node "${CLAUDE_PLUGIN_ROOT}/hooks/guard.mjs"' }] },
        ],
      },
    }),
    "server.mjs": toyServerSource(),
    ".mcp.json": json({
      mcpServers: {
        toy: { command: "node", args: ["${CLAUDE_PLUGIN_ROOT}/server.mjs"], env: { TOY_TOKEN: "${PROBE_TOKEN}" } },
      },
    }),
  });
