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
  const fences = draft.items.subagent.flatMap((subagent) => placeSubagent(draft, subagent) ?? []);
  placeHooks(draft, fences);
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
  draft.write(`plugin/commands/${name}.md`, writeDocument(fields, localize(body, command, draft)));
  draft.deliver(command, body === command.body ? "native" : "converted", draft.naming.qualifier + name);
  if (command.allowedTools?.length) draft.note(command, "its tools are not approved ahead, so the agent may ask");
}
