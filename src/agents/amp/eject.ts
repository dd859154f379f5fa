import {
  IN_SKILL_FOLDER,
  loadsSharedFiles,
  NEUTRAL_NAMING,
  placeCommandsAsProjectSkills,
  placeProjectSkills,
  shareAlwaysOnRules,
} from "../../features/eject/project-files.ts";
import { BUNDLE } from "../../model/agent/agent.ts";
import type { Ejection } from "../../model/agent/ejection.ts";
import type { Placed } from "../../model/agent/placed.ts";
import type { Draft } from "../../model/agent/plan.ts";
import type { Subagent } from "../../model/package/items.ts";
import { includeRuntime } from "../../pipeline/plan/draft.ts";
import { planHooks } from "../../pipeline/plan/hooks.ts";
import { reexport } from "../../pipeline/plan/project-modules.ts";
import { descriptionOf, localize } from "../../pipeline/plan/references.ts";
import { scopedRulesByHook } from "../../pipeline/plan/rules.ts";
import { translateTools } from "../../pipeline/plan/tools.ts";
import { namesOf } from "../../runtime/hooks/native-tools.ts";
import { HOOKS } from "./hooks.ts";
import { serverEntries } from "./plan.ts";
import { CONFIG_FILE, type Config, SUBAGENT_MODE, type SubagentEntry } from "./plugin/config.ts";
import { DELEGATE, TOOLS } from "./plugin/tools.ts";

export const ampEjection: Ejection = {
  naming: NEUTRAL_NAMING,
  // An ejected server waits for approval. A launch has no hooks to put in place of the ejected ones.
  leftToLaunch: ["mcp"],
  alsoLoads: {
    ...loadsSharedFiles([...IN_SKILL_FOLDER, "always-rule"]),
    claude: IN_SKILL_FOLDER,
    codex: [...IN_SKILL_FOLDER, "always-rule", "command"],
  },
  advice: "approve each server with `amp mcp approve`, and pass `--plugin-ready-timeout` with `-x`",

  plan(draft, share) {
    placeProjectSkills(draft);
    placeCommandsAsProjectSkills(draft);
    shareAlwaysOnRules(draft, share);
    for (const [name, value] of serverEntries(draft))
      share({ file: ".amp/settings.json", key: ["amp.mcpServers", name], value });

    const subagents = draft.items.subagent.map((subagent) => subagentEntry(draft, subagent));
    const hooks = planHooks(draft, HOOKS, { rules: scopedRulesByHook(draft) }).table;
    if ([subagents, hooks.scripts, hooks.rules].every((duties) => duties.length === 0)) return;
    draft.writeJson(`run/${CONFIG_FILE}`, { version: 1, subagents, hooks } satisfies Config);
    reexport(draft, `.amp/plugins/${BUNDLE}.js`, includeRuntime(draft, "amp-plugin.mjs"));
  },
};

function subagentEntry(draft: Draft, subagent: Placed<Subagent>): SubagentEntry {
  draft.deliver(subagent, "converted", subagent.alias);
  draft.note(subagent, `the \`${DELEGATE}\` tool runs it in a thread of its own`);
  if (subagent.model) draft.drop(subagent, "model", `it uses the model of Amp's \`${SUBAGENT_MODE}\` mode`);
  return {
    name: subagent.alias,
    description: descriptionOf(subagent, draft),
    instructions: localize(subagent.body, subagent, draft),
    tools: translateTools(draft, subagent, namesOf(TOOLS)),
  };
}
