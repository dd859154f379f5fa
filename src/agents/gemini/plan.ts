import { BUNDLE } from "../../model/agent.ts";
import type { Draft, Launch, RedirectedHome } from "../../model/plan.ts";
import { ruleAsSkill } from "../../plan/as-skills.ts";
import { joinAlwaysOnRules, rulesThatApply } from "../../plan/rules.ts";
import { placeSkills } from "../../plan/skills.ts";
import { EXTENSION, placeCommand, placeManualRule, placeSubagent, SKILLS, withoutImports } from "./documents.ts";
import { placeHooks } from "./hooks.ts";
import { serverEntries } from "./servers.ts";
import { type GeminiSetup, HOME_VARIABLE } from "./survey.ts";

const MERGED = [
  "settings.json",
  "projects.json",
  "state.json",
  "trustedFolders.json",
  "trusted_hooks.json",
  "extensions/extension-enablement.json",
];

export function planGemini(draft: Draft, setup: GeminiSetup): Launch {
  placeSkills(draft, SKILLS);
  for (const command of draft.items.command) placeCommand(draft, command);
  for (const subagent of draft.items.subagent) placeSubagent(draft, subagent);
  for (const rule of rulesThatApply(draft, "model")) ruleAsSkill(draft, rule, SKILLS);
  for (const rule of rulesThatApply(draft, "manual")) placeManualRule(draft, rule, setup.taken.command ?? []);
  placeHooks(draft);

  const rules = joinAlwaysOnRules(draft);
  if (rules) draft.write(`${EXTENSION}/GEMINI.md`, `${withoutImports(rules)}\n`);
  draft.writeJson(`${EXTENSION}/gemini-extension.json`, {
    name: BUNDLE,
    version: "1.0.0",
    mcpServers: serverEntries(draft),
  });
  return { args: [], home: redirectedHome(draft, setup), warnings: reportObstacles(draft, setup) };
}

/** Gemini takes the variable for the user's whole home, also in `~/` paths, so all of that is mirrored. */
function redirectedHome(draft: Draft, { home }: GeminiSetup): RedirectedHome {
  return {
    variable: HOME_VARIABLE,
    real: home,
    folders: [".gemini", ".gemini/extensions"],
    create: [".gemini/tmp", ".gemini/history"],
    skip: String.raw`^\.gemini/[^/]*\.(lock|tmp)(/|$)`,
    merged: MERGED.map((file) => `.gemini/${file}`),
    ours: { [`.gemini/extensions/${BUNDLE}`]: draft.path(EXTENSION) },
  };
}

function reportObstacles(draft: Draft, { limitsExtensions, disablesHooks }: GeminiSetup): string[] {
  const [reason, items] = limitsExtensions
    ? [
        "`security.allowedExtensions` in Gemini's settings keeps agentpack's extension from loading; remove it, or use `agentpack eject`",
        Object.values(draft.items).flat(),
      ]
    : [
        "`hooksConfig.enabled` is false in Gemini's settings, so no hook or file-scoped rule applies; remove it",
        disablesHooks ? [...draft.items.hook, ...rulesThatApply(draft, "files")] : [],
      ];
  for (const item of items) draft.skip(item, reason);
  return items.length > 0 ? [reason] : [];
}
