import * as z from "zod/mini";
import type { AgentProbe, Listed, ListedKind } from "../../model/agent/probe.ts";
import { findJsonLine } from "../../pipeline/plan/listings.ts";

export const claudeProbe: AgentProbe = {
  reads: [".claude/skills", ".claude/commands", ".claude/agents"],
  env: { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" },
  listings: () => [
    {
      // Claude Code answers this command itself, after the event that opens every session.
      args: ["-p", "/context", "--output-format", "stream-json", "--verbose"],
      covers: ["skill", "command", "subagent"],
      omits: { when: /^user-invocable:\W*false/m, reason: "Claude Code does not list what only the model can invoke" },
      read: readInitEvent,
    },
  ],
};

function readInitEvent(output: string): Listed[] | undefined {
  const names = z.array(z.string());
  const event = z.object({ subtype: z.literal("init"), skills: names, slash_commands: names, agents: names });
  const init = findJsonLine(event, output);
  if (!init) return undefined;
  const as = (kind: ListedKind) => (name: string) => ({ kind, name });
  return [
    ...init.skills.map(as("skill")),
    ...init.slash_commands.filter((name) => !init.skills.includes(name)).map(as("command")),
    ...init.agents.map(as("subagent")),
  ];
}
