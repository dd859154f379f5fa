import { writeDocument } from "../../base/frontmatter.ts";
import type { Setup } from "../../model/agent/agent.ts";
import type { Placed } from "../../model/agent/placed.ts";
import type { PlanBuilder } from "../../model/agent/plan.ts";
import type { Rule } from "../../model/package/items.ts";
import { localize } from "../../pipeline/plan/references.ts";
import { ATTRIBUTION_RULE, anchorGlob, rulesThatApply } from "../../pipeline/plan/rules.ts";
import type { InstalledCopies } from "./installed.ts";

export const RULES_VARIABLE = "COPILOT_CUSTOM_INSTRUCTIONS_DIRS";

export interface CopilotSetup extends Setup, InstalledCopies {
  /** The user's own value of the variable. */
  ruleDirs?: string;
}

/** Gives the variables that point Copilot at the rules, since it ignores those of a plugin. */
export function placeRules(builder: PlanBuilder, { ruleDirs }: CopilotSetup): Record<string, string> {
  const rules = rulesThatApply(builder, "always", "files");
  if (builder.path("rules").includes(",")) {
    const reason = "Copilot reads no rules from a path with a comma; set AGENTPACK_STAGING_ROOT to one without";
    for (const rule of rules) builder.skip(rule, reason);
    return {};
  }
  for (const rule of rules) placeRule(builder, rule, "rules");
  // The setting against the trailer counts only in the user's own file. No rule's name has an underscore.
  if (!builder.keepAttribution) builder.write("rules/_attribution.instructions.md", `${ATTRIBUTION_RULE}\n`);
  return builder.has("rules") ? { [RULES_VARIABLE]: [ruleDirs, builder.path("rules")].filter(Boolean).join(",") } : {};
}

export function placeRule(builder: PlanBuilder, rule: Placed<Rule>, dir: string): void {
  const globs = rule.activation === "files" ? rule.globs.flatMap(expandBraces).map(anchorGlob) : ["**"];
  const text = writeDocument({ applyTo: globs.join(",") }, localize(rule.body, rule, builder));
  builder.writeItem(rule, `${dir}/${rule.alias}.instructions.md`, text);
  builder.deliver(rule, "converted");
  builder.note(rule, "delivered as an instructions file");
}

/** In `applyTo`, a comma separates globs. */
function expandBraces(glob: string): string[] {
  const [, before, choices, after] = /^(.*?)\{([^{}]*,[^{}]*)\}(.*)$/s.exec(glob) ?? [];
  return choices?.split(",").flatMap((choice) => expandBraces(before + choice + after)) ?? [glob];
}
