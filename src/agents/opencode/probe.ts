import * as z from "zod/mini";
import type { AgentProbe, Listed } from "../../model/agent/probe.ts";
import { readJsonAs } from "../../pipeline/plan/listings.ts";

export const opencodeProbe: AgentProbe = {
  reads: [
    ...["skill", "command", "agent"].flatMap((kind) => [`.opencode/${kind}`, `.opencode/${kind}s`]),
    ".agents/skills",
    ".claude/skills",
  ],
  env: {
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    // With a plugin, it waits for an npm install that ours does not need.
    npm_config_offline: "true",
  },
  picksAtRandom: true,
  listings: (version) =>
    Number.parseInt(version ?? "1", 10) >= 2
      ? "OpenCode 2 has no `debug skill`, and its `debug config` shows no items"
      : [
          { args: ["debug", "skill"], covers: ["skill"], read: readSkills },
          { args: ["debug", "config"], covers: ["command", "subagent"], read: readConfig },
        ],
};

function readSkills(output: string): Listed[] | undefined {
  const skills = readJsonAs(z.array(z.object({ name: z.string(), location: z.string() })), output);
  return skills?.map(({ name, location }) => ({ kind: "skill", name, path: location }));
}

function readConfig(output: string): Listed[] | undefined {
  const table = z.record(z.string(), z.unknown());
  const config = readJsonAs(z.object({ command: table, agent: table }), output);
  return (
    config && [
      ...Object.keys(config.command).map((name): Listed => ({ kind: "command", name })),
      ...Object.keys(config.agent).map((name): Listed => ({ kind: "subagent", name })),
    ]
  );
}
