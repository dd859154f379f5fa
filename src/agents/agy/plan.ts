import { writeDocument } from "../../base/frontmatter.ts";
import { BUNDLE } from "../../model/agent/agent.ts";
import type { Placed } from "../../model/agent/placed.ts";
import type { Draft, Launch } from "../../model/agent/plan.ts";
import { OVERLAY } from "../../model/manifest/selectors.ts";
import type { Rule, Subagent } from "../../model/package/items.ts";
import { inlineSecrets } from "../../model/secrets/secrets.ts";
import { commandAsSkill } from "../../pipeline/plan/as-skills.ts";
import { dropModel } from "../../pipeline/plan/fields.ts";
import { commaSeparatedGlobs } from "../../pipeline/plan/glob-list.ts";
import { descriptionOf, localize } from "../../pipeline/plan/references.ts";
import { ATTRIBUTION_RULE } from "../../pipeline/plan/rules.ts";
import { prepareServers, type ServerSupport } from "../../pipeline/plan/servers.ts";
import { placeSkills, type SkillFormat } from "../../pipeline/plan/skills.ts";
import { translateTools } from "../../pipeline/plan/tools.ts";
import { placeHooks } from "./hooks.ts";
import { TOOLS } from "./tools.ts";

export const LAUNCH_COPY = `${OVERLAY}/plugins/${BUNDLE}`;
const SKILLS: SkillFormat = { dir: "plugin/skills", copies: true, explicitOnly: false };
/** It fills in no variables. And a value written out in `env` or `headers` may be a secret, which stays out of the checkout. */
const SERVERS: ServerSupport = {
  understands: (text, field, server) =>
    !text.includes("${") && field !== "env" && field !== "headers" && inlineSecrets(server).length === 0,
};
const TRIGGERS = { always: "always_on", files: "glob", model: "model_decision", manual: "manual" };
const LONGEST_RULE_BYTES = 24_000;
const MODELS = /^(inherit|flash|pro)$/;

export function planAgy(draft: Draft): Launch {
  placeSkills(draft, SKILLS);
  for (const command of draft.items.command) commandAsSkill(draft, command, SKILLS);
  placeDocuments(draft, "plugin");
  placeHooks(draft, "plugin");
  placeServers(draft, "plugin");

  // With nothing to deliver, the checkout is left without a copy. Ejected files hold no rule on credit lines.
  if (draft.has("plugin") || (draft.ejectedItems?.length && !draft.keepAttribution)) {
    draft.writeJson("plugin/plugin.json", { name: BUNDLE });
    if (!draft.keepAttribution)
      draft.write(
        "plugin/rules/no_attribution.md",
        writeDocument({ trigger: TRIGGERS.always }, `${ATTRIBUTION_RULE}\n`),
      );
  }
  return { args: [], checkoutCopy: { from: "plugin", to: LAUNCH_COPY } };
}

/** The subagents and rules. */
export function placeDocuments(draft: Draft, root: string): void {
  for (const subagent of draft.items.subagent) placeSubagent(draft, subagent, root);
  for (const rule of draft.items.rule) placeRule(draft, rule, root);
}

function placeSubagent(draft: Draft, subagent: Placed<Subagent>, root: string): void {
  const { alias, model } = subagent;
  const granted = translateTools(draft, subagent, TOOLS);
  const tools = granted?.filter((tool) => !tool.startsWith("mcp__"));
  const isKnownModel = model === undefined || MODELS.test(model);
  const fields = {
    name: alias,
    description: descriptionOf(subagent, draft),
    tools,
    model: isKnownModel ? model : undefined,
    mainAgent: false,
  };
  draft.writeItem(
    subagent,
    `${root}/agents/${alias}.md`,
    writeDocument(fields, localize(subagent.body, subagent, draft)),
  );
  draft.deliver(subagent, tools ? "converted" : "native", alias);
  if (tools?.length !== granted?.length)
    draft.degrade(subagent, "single servers cannot be allowed here, so they are withheld");
  if (!isKnownModel) dropModel(draft, subagent);
}

function placeRule(draft: Draft, rule: Placed<Rule>, root: string): void {
  draft.deliver(rule, "native", rule.alias);
  // It reads the project's rules by itself, but drops those without a trigger.
  if (rule.scope === "overlay" && !rule.from.agent && /^rules\/.*\.md$/.test(rule.path) && rule.fields.trigger) {
    draft.note(rule, `the agent reads it from ${OVERLAY}/ by itself`);
    return;
  }
  const fields = {
    trigger: TRIGGERS[rule.activation],
    globs: rule.activation === "files" ? commaSeparatedGlobs(rule.globs) : undefined,
    description: descriptionOf(rule, draft),
  };
  const text = writeDocument(fields, localize(rule.body, rule, draft));
  draft.writeItem(rule, `${root}/rules/${rule.alias}.md`, text);
  if (Buffer.byteLength(text) > LONGEST_RULE_BYTES)
    draft.degrade(rule, `Antigravity cuts a rule at ${LONGEST_RULE_BYTES} bytes; split it`);
}

export function placeServers(draft: Draft, root: string): void {
  const servers = prepareServers(draft, SERVERS).map(({ name, definition: server }) => [
    name,
    server.transport === "stdio" ? { command: server.command, args: server.args } : { serverUrl: server.url },
  ]);
  if (servers.length > 0) draft.writeJson(`${root}/mcp_config.json`, { mcpServers: Object.fromEntries(servers) });
}
