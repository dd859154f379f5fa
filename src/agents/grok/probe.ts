import * as z from "zod/mini";
import type { AgentProbe, Listed } from "../../model/agent/probe.ts";
import { readJsonAs } from "../../pipeline/plan/listings.ts";

export const grokProbe: AgentProbe = {
  reads: [".grok", ".agents", ".claude", ".cursor"].flatMap((root) =>
    ["skills", "commands", "agents"].map((folder) => `${root}/${folder}`),
  ),
  home: { ".grok/config.toml": "[cli]\nauto_update = false\n\n[features]\ntelemetry = false\nremote_fetch = false\n" },
  listings: () => [
    { args: ["--trust", "inspect", "--json"], covers: ["skill", "command", "subagent"], read: readInspection },
  ],
};

function readInspection(output: string): Listed[] | undefined {
  const items = z.array(z.object({ name: z.string(), source: z.object({ path: z.optional(z.string()) }) }));
  const found = readJsonAs(z.object({ skills: items, agents: items }), output);
  return (
    found && [
      ...found.skills.map(
        ({ name, source: { path } }): Listed => ({
          kind: !path || path.endsWith("SKILL.md") ? "skill" : "command",
          name,
          path,
        }),
      ),
      ...found.agents.map(({ name, source: { path } }): Listed => ({ kind: "subagent", name, path })),
    ]
  );
}
