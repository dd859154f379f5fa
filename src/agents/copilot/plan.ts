import { writeDocument } from "../../base/frontmatter.ts";
import { BUNDLE, pluginDir } from "../../model/agent/agent.ts";
import type { Placed } from "../../model/agent/placed.ts";
import type { Draft, Launch } from "../../model/agent/plan.ts";
import type { Command } from "../../model/package/items.ts";
import { ruleAsSkill } from "../../pipeline/plan/as-skills.ts";
import { inlineShellAsInstructions, replacePositionals } from "../../pipeline/plan/command-body.ts";
import { isWrittenFor } from "../../pipeline/plan/names.ts";
import { filledPlugins, type PluginDraft, pluginsOf } from "../../pipeline/plan/plugins.ts";
import { localize, localizeFields } from "../../pipeline/plan/references.ts";
import { rulesThatApply } from "../../pipeline/plan/rules.ts";
import { explicitOnlyFields, fitDescription, placeSkills, type SkillFormat } from "../../pipeline/plan/skills.ts";
import type { Fence } from "../../runtime/hooks/table.ts";
import { placeHooks } from "./hooks.ts";
import { type CopilotSetup, placeRules } from "./rules.ts";
import { placeLanguageServers, placeServers } from "./servers.ts";
import { placeSubagent } from "./subagents.ts";

const SKILLS = { longestDescription: 1024, explicitOnly: "frontmatter", staysInFolder: true } as const;

export function planCopilot(draft: Draft, setup: CopilotSetup): Launch {
  const fences = pluginsOf(draft).flatMap(placePlugin);
  placeHooks(draft, fences, `${pluginDir(BUNDLE)}/hooks/hooks.json`, hasSlashForms(draft) && [draft.dir]);
  placeLanguageServers(draft);
  const filled = filledPlugins(draft);
  const plugins = filled.length > 0 ? filled : [BUNDLE];
  for (const name of plugins) draft.writeJson(`${pluginDir(name)}/plugin.json`, { name });

  const { otherPlugins = [] } = setup;
  const dirs = [...otherPlugins, ...plugins.map((name) => draft.path(pluginDir(name)))];
  return {
    args: [...dirs.map((dir) => `--plugin-dir=${dir}`), ...placeServers(draft)],
    env: { ...placeRules(draft, setup), ...(setup.replaces && { COPILOT_PLUGIN_DIR_ONLY: "true" }) },
  };
}

function placePlugin(draft: PluginDraft): Fence[] {
  const dir = pluginDir(draft.plugin);
  const skills: SkillFormat = { ...SKILLS, dir: `${dir}/skills` };
  placeSkills(draft, skills);
  for (const command of draft.items.command) placeCommand(draft, command, dir, skills);
  for (const rule of rulesThatApply(draft, "model", "manual")) ruleAsSkill(draft, rule, skills);
  return draft.items.subagent.flatMap(
    (subagent) => placeSubagent(draft, subagent, `${dir}/agents/${draft.names.of(subagent).file}.md`) ?? [],
  );
}

function placeCommand(draft: Draft, command: Placed<Command>, dir: string, skills: SkillFormat): void {
  const { inner: name, full } = draft.names.of(command);
  if (isWrittenFor(command, draft.format)) draft.asPublished.add(command);
  const fields = {
    ...(draft.asPublished.has(command) && localizeFields(command.fields, command, draft)),
    name,
    description: fitDescription(draft, command, skills),
    "argument-hint": command.argumentHint,
    ...explicitOnlyFields(draft, command, skills, command.fields["disable-model-invocation"] !== true),
  };
  const numbered = replacePositionals(command, command.body, (position) => `$${position}`);
  const body = inlineShellAsInstructions(draft, command, numbered);
  draft.writeItem(command, `${dir}/commands/${name}.md`, writeDocument(fields, localize(body, command, draft)));
  draft.deliver(command, body === command.body ? "native" : "converted", full);
}

/** Whether there is something that the model cannot fill in, or cannot load, when Copilot passes `/name` on as text. */
function hasSlashForms(draft: Draft): boolean {
  const { command, skill } = draft.items;
  return command.length + rulesThatApply(draft, "manual").length > 0 || skill.some(({ implicit }) => !implicit);
}
