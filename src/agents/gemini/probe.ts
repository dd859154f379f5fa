import type { AgentProbe, Listed } from "../../model/agent/probe.ts";

export const geminiProbe: AgentProbe = {
  reads: [".gemini/skills", ".agents/skills"],
  env: { GEMINI_CLI_TRUST_WORKSPACE: "true" },
  home: { ".gemini/settings.json": '{"privacy":{"usageStatisticsEnabled":false}}' },
  listings: () => [{ args: ["skills", "list"], covers: ["skill"], read: readSkills }],
};

const SKILL = /^(.+) \[(Enabled|Disabled)\]\n {2}Description: [\s\S]*?\n {2}Location: +(.+)$/gm;

function readSkills(output: string): Listed[] | undefined {
  if (output.trim() === "No skills discovered.") return [];
  if (output.replace(SKILL, "").trim() !== "Discovered Agent Skills:") return undefined;
  return [...output.matchAll(SKILL)].flatMap(([, name = "", state, path]) =>
    state === "Enabled" ? [{ kind: "skill", name, path }] : [],
  );
}
