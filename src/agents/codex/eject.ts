import {
  loadsSharedFiles,
  placeCommandsAsProjectSkills,
  placeProjectSkills,
  SHARED_SKILLS,
  shareAlwaysOnRules,
  shareNestedHooks,
} from "../../features/eject/project-files.ts";
import type { Ejection } from "../../model/agent/ejection.ts";
import { inProject } from "../../pipeline/plan/draft.ts";
import { includeEngine } from "../../pipeline/plan/hook-files.ts";
import { descriptionOf } from "../../pipeline/plan/references.ts";
import { inlineToml } from "./config.ts";
import { engineEntries, planCodexHooks } from "./hooks.ts";
import { subagentSettings } from "./plan.ts";
import { serverTables } from "./servers.ts";
import { WORDS } from "./tools.ts";

export const codexEjection: Ejection = {
  isDefault: true,
  naming: WORDS,
  leftToLaunch: ["hook"],
  alsoLoads: loadsSharedFiles(["skill", "command", "rule"]),
  advice: "trust the project in Codex, and review its hooks under `/hooks`",

  plan(draft, share) {
    placeProjectSkills(draft);
    placeCommandsAsProjectSkills(draft);
    shareAlwaysOnRules(draft, share);
    for (const subagent of draft.items.subagent) {
      const settings = {
        name: draft.names.of(subagent).full,
        description: descriptionOf(subagent, draft),
        ...subagentSettings(draft, subagent),
      };
      const lines = Object.entries(settings).map(([key, value]) => `${key} = ${inlineToml(value)}\n`);
      draft.write(inProject(`.codex/agents/${subagent.alias}.toml`), lines.join(""));
    }
    for (const [name, value] of serverTables(draft))
      share({ file: ".codex/config.toml", key: ["mcp_servers", name], value });
    // By default the model gets only the names of skills, and cannot tell when to use one.
    if (draft.has(inProject(SHARED_SKILLS)))
      share({ file: ".codex/config.toml", key: ["features"], value: { omit_skill_descriptions: false }, yields: true });

    const { plan } = planCodexHooks(draft);
    shareNestedHooks(share, ".codex/hooks.json", engineEntries(plan, includeEngine(draft, "codex", plan)));
  },
};
