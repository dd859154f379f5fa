import * as z from "zod/mini";
import type { AgentProbe, Listed } from "../../model/agent/probe.ts";
import { readJsonAs } from "../../pipeline/plan/listings.ts";

export const copilotProbe: AgentProbe = {
  reads: [".github/skills", ".agents/skills", ".claude/skills", ".claude/commands"],
  env: { COPILOT_AUTO_UPDATE: "false" },
  listings: () => [{ args: ["skill", "list", "--json"], covers: ["skill", "command"], read: readSkills }],
};

/** A command is listed as a skill, with the folder that holds it. */
function readSkills(output: string): Listed[] | undefined {
  return readJsonAs(z.array(z.object({ name: z.string(), path: z.string(), enabled: z.boolean() })), output)
    ?.filter(({ enabled }) => enabled)
    .map(({ name, path }) => ({ kind: /(?<!skills)[\\/]commands$/.test(path) ? "command" : "skill", name, path }));
}
