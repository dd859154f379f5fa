import { writeDocument } from "../../base/frontmatter.ts";
import { BUNDLE } from "../../model/agent/agent.ts";
import type { Placed } from "../../model/agent/placed.ts";
import type { Draft, Launch } from "../../model/agent/plan.ts";
import type { ServerFormat } from "../../model/agent/project-layout.ts";
import type { Rule, Subagent } from "../../model/package/items.ts";
import { commandAsSkill } from "../../pipeline/plan/as-skills.ts";
import { dropModel } from "../../pipeline/plan/fields.ts";
import { descriptionOf, localize } from "../../pipeline/plan/references.ts";
import { ruleFile } from "../../pipeline/plan/rule-file.ts";
import { ATTRIBUTION_RULE } from "../../pipeline/plan/rules.ts";
import { serverEntriesIn } from "../../pipeline/plan/server-entries.ts";
import { placeSkills, type SkillFormat } from "../../pipeline/plan/skills.ts";
import { mayUse, toolLimits } from "../../pipeline/plan/tools.ts";
import { placeHooks } from "./hooks.ts";

const SKILLS: SkillFormat = { dir: "plugin/skills", explicitOnly: "frontmatter" };
/** In a plugin, `${NAME}` is a variable of its manifest, not of the user's environment. */
const SERVERS: ServerFormat = { variable: "${env:{name}}", variableFields: [] };
/** Its own ids hold a version, unlike aliases such as `sonnet`. */
const MODELS = /^(inherit|fast|[a-z.-]+\d[a-z\d.-]*(\[[\w=,]*\])?)$/;

export function planCursor(draft: Draft): Launch {
  draft.writeJson("plugin/.cursor-plugin/plugin.json", { name: BUNDLE });
  placeSkills(draft, SKILLS);
  // Skills are known to load through `--plugin-dir`, and are called like commands.
  for (const command of draft.items.command) commandAsSkill(draft, command, SKILLS);
  placeDocuments(draft, "plugin");
  // Its setting for this is in a file of the user's. No item's name has an underscore.
  if (!draft.keepAttribution)
    draft.write("plugin/rules/no_attribution.mdc", writeDocument({ alwaysApply: true }, `${ATTRIBUTION_RULE}\n`));
  placeHooks(draft);
  const servers = serverEntries(draft);
  if (servers.length > 0) draft.writeJson("plugin/mcp.json", { mcpServers: Object.fromEntries(servers) });
  return { args: ["--plugin-dir", draft.path("plugin")] };
}

/** The subagents and rules. */
export function placeDocuments(draft: Draft, root: string): void {
  for (const subagent of draft.items.subagent) placeSubagent(draft, subagent, root);
  for (const rule of draft.items.rule) placeRule(draft, rule, root);
}

function placeSubagent(draft: Draft, subagent: Placed<Subagent>, root: string): void {
  const { model, fields } = subagent;
  const alias = draft.names.of(subagent).full;
  const readonly = !mayUse(draft, subagent, "Write", "Edit");
  const isKnownModel = model === undefined || MODELS.test(model);
  const frontmatter = {
    name: alias,
    description: descriptionOf(subagent, draft),
    model: isKnownModel ? model : undefined,
    readonly: readonly || undefined,
    is_background: (fields.is_background ?? fields.background) === true || undefined,
  };
  draft.writeItem(
    subagent,
    `${root}/agents/${alias}.md`,
    writeDocument(frontmatter, localize(subagent.body, subagent, draft)),
  );
  draft.deliver(subagent, "native", alias);
  if (!isKnownModel) dropModel(draft, subagent);

  const { allowed, denied } = toolLimits(draft, subagent);
  if ((allowed && subagent.tools) || denied.length > 0) {
    const effect = readonly ? "it is read-only, and may use any tool that only reads" : "it may use every tool";
    draft.degrade(subagent, `Cursor takes no list of tools, so ${effect}`);
    draft.drop(subagent, "tools");
  }
}

function placeRule(draft: Draft, rule: Placed<Rule>, root: string): void {
  const description = descriptionOf(rule, draft);
  const text = ruleFile({ ...rule, description, body: localize(rule.body, rule, draft) });
  draft.writeItem(rule, `${root}/rules/${rule.alias}.mdc`, text);
  draft.deliver(rule, "native", rule.alias);
}

export function serverEntries(draft: Draft): [string, unknown][] {
  return serverEntriesIn(SERVERS, draft);
}
