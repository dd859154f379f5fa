import { join } from "node:path";
import { BUNDLE } from "../../model/agent.ts";
import type { Subagent } from "../../model/items.ts";
import type { Draft, Launch, Placed } from "../../model/plan.ts";
import { commandAsSkill, ruleAsSkill } from "../../plan/as-skills.ts";
import { localize } from "../../plan/references.ts";
import { joinAlwaysOnRules, rulesThatApply } from "../../plan/rules.ts";
import { OPENAI_EXPLICIT_ONLY, placeSkills, type SkillFormat } from "../../plan/skills.ts";
import { mayUse } from "../../plan/tools.ts";
import { INSTRUCTIONS, inlineToml, override } from "./config.ts";
import { HOW_TO_REVIEW, placeHooks } from "./hooks.ts";
import { HOOKS_PLUGIN } from "./reviews.ts";
import { serverOverrides } from "./servers.ts";
import type { CodexSetup } from "./survey.ts";

/** Codex finds a plugin at `<home>/plugins/cache/<marketplace>/<name>/<version>`; the generation is the marketplace. */
const PLUGIN = `${BUNDLE}/local`;

const SKILLS: SkillFormat = {
  dir: `${PLUGIN}/skills`,
  longestDescription: 1024,
  explicitOnly: OPENAI_EXPLICIT_ONLY,
};

/** The rules travel in one argument. Linux allows 128 KiB for it, and Windows 32,767 characters for all. */
const ROOM_FOR_RULES = process.platform === "win32" ? 16_000 : 96_000;

const UNREVIEWED = {
  flag: "--dangerously-bypass-hook-trust",
  text: `Codex skips hooks that you have not reviewed. Some of this project's hooks, subagent limits or file-scoped rules depend on one: ${HOW_TO_REVIEW}`,
};

export function planCodex(draft: Draft, setup: CodexSetup): Launch {
  placeSkills(draft, SKILLS);
  for (const command of draft.items.command) commandAsSkill(draft, command, SKILLS);
  for (const rule of rulesThatApply(draft, "model", "manual")) ruleAsSkill(draft, rule, SKILLS);
  const link = join(setup.home, "plugins", "cache", draft.stableName);
  const { awaitsReview, ruleIndex } = placeHooks(draft, link, setup.reviews);

  const rules = [joinAlwaysOnRules(draft, ROOM_FOR_RULES - Buffer.byteLength(ruleIndex)), ruleIndex]
    .filter(Boolean)
    .join("\n\n");
  const args = [
    ...draft.items.subagent.flatMap((subagent) => subagentOverride(draft, subagent, rules)),
    ...serverOverrides(draft),
    ...(rules ? override(INSTRUCTIONS, setup.instructions ? `${setup.instructions}\n\n${rules}` : rules) : []),
  ];
  const plugins = [BUNDLE, HOOKS_PLUGIN].filter((name) => draft.has(name));
  if (plugins.length === 0) return { args };

  for (const name of plugins) draft.writeJson(`${name}/local/.codex-plugin/plugin.json`, { name });
  return {
    // By default the model gets only the names of skills, and cannot tell when to use one.
    args: [
      ...override("features.omit_skill_descriptions", false),
      ...plugins.flatMap((name) => override(`plugins.${name}@${draft.stableName}.enabled`, true)),
      ...args,
    ],
    link,
    ...(awaitsReview && { warningUnless: UNREVIEWED }),
  };
}

function subagentOverride(draft: Draft, subagent: Placed<Subagent>, rules: string): string[] {
  // Its instructions replace those of the session, which hold the rules.
  const instructions = [subagentSettings(draft, subagent)[INSTRUCTIONS], rules].filter(Boolean).join("\n\n");
  const file = draft.writeItem(
    subagent,
    `subagents/${subagent.alias}.toml`,
    `${INSTRUCTIONS} = ${inlineToml(instructions)}\n`,
  );
  return override(`agents.${subagent.alias}`, { description: subagent.description, config_file: file });
}

export function subagentSettings(draft: Draft, subagent: Placed<Subagent>) {
  draft.deliver(subagent, "converted", subagent.alias);
  // The provider does the searching, so no hook sees it, and Codex ignores `web_search` in a subagent's file.
  if (!mayUse(draft, subagent, "WebSearch", "WebFetch"))
    draft.degrade(subagent, "it can still search the web; `-c web_search=disabled` stops that for the whole session");
  if (subagent.model && subagent.model !== "inherit")
    draft.drop(subagent, "model", `it uses the session's model in place of \`${subagent.model}\``);
  return { [INSTRUCTIONS]: localize(subagent.body, subagent, draft) };
}
