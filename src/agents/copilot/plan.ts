import { writeDocument } from "../../base/frontmatter.ts";
import { BUNDLE } from "../../model/agent.ts";
import type { Command } from "../../model/items.ts";
import type { Draft, Launch, Placed } from "../../model/plan.ts";
import { ruleAsSkill } from "../../plan/as-skills.ts";
import { inlineShellAsInstructions, replacePositionals } from "../../plan/command-body.ts";
import { localize } from "../../plan/references.ts";
import { rulesThatApply } from "../../plan/rules.ts";
import { explicitOnlyFields, fitDescription, placeSkills, type SkillFormat } from "../../plan/skills.ts";
import { placeHooks } from "./hooks.ts";
import { type CopilotSetup, placeRules } from "./rules.ts";
import { placeLanguageServers, placeServers } from "./servers.ts";
import { placeSubagent } from "./subagents.ts";

const SKILLS: SkillFormat = { dir: "plugin/skills", longestDescription: 1024, explicitOnly: "frontmatter" };

export function planCopilot(draft: Draft, setup: CopilotSetup): Launch {
  draft.writeJson("plugin/plugin.json", { name: BUNDLE });
  placeSkills(draft, SKILLS);
  for (const command of draft.items.command) placeCommand(draft, command);
  for (const rule of rulesThatApply(draft, "model", "manual")) ruleAsSkill(draft, rule, SKILLS);
  const fences = draft.items.subagent.flatMap(
    (subagent) => placeSubagent(draft, subagent, `plugin/agents/${subagent.alias}.md`) ?? [],
  );
  placeHooks(draft, fences, "plugin/hooks/hooks.json", hasSlashForms(draft) && [draft.path("plugin")]);
  placeLanguageServers(draft);
  return { args: [`--plugin-dir=${draft.path("plugin")}`, ...placeServers(draft)], env: placeRules(draft, setup) };
}

function placeCommand(draft: Draft, command: Placed<Command>): void {
  const name = draft.claimSkillName(command);
  const fields = {
    name,
    description: fitDescription(draft, command, SKILLS),
    "argument-hint": command.argumentHint,
    ...explicitOnlyFields(draft, command, SKILLS, command.fields["disable-model-invocation"] !== true),
  };
  const numbered = replacePositionals(command, command.body, (position) => `$${position}`);
  const body = inlineShellAsInstructions(draft, command, numbered);
  draft.writeItem(command, `plugin/commands/${name}.md`, writeDocument(fields, localize(body, command, draft)));
  draft.deliver(command, body === command.body ? "native" : "converted", draft.naming.qualifier + name);
  if (command.allowedTools?.length)
    draft.drop(command, "allowed-tools", "its tools are not approved ahead, so the agent may ask");
}

/** Whether there is something that the model cannot fill in, or cannot load, when Copilot passes `/name` on as text. */
function hasSlashForms(draft: Draft): boolean {
  const { command, skill } = draft.items;
  return command.length + rulesThatApply(draft, "manual").length > 0 || skill.some(({ implicit }) => !implicit);
}
