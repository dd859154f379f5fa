// Commands, subagents and rules. Gemini reads placeholders in each, and has no way to escape one.
import { writeDocument } from "../../base/frontmatter.ts";
import { GEMINI_TOOLS } from "../../hooks/dialects/gemini.ts";
import { namesOf } from "../../hooks/native-tools.ts";
import type { Command, Rule, Subagent } from "../../model/items.ts";
import type { Draft, Placed } from "../../model/plan.ts";
import { basicString } from "../../model/toml.ts";
import { commandAsSkill, ruleAsSkill } from "../../plan/as-skills.ts";
import { explainArguments, firstArgumentNumber, inlineShellAsInstructions } from "../../plan/command-body.ts";
import { localize } from "../../plan/references.ts";
import type { SkillFormat } from "../../plan/skills.ts";
import { translateTools } from "../../plan/tools.ts";

export const EXTENSION = "extension";
export const SKILLS: SkillFormat = { dir: `${EXTENSION}/skills`, explicitOnly: false };

/** In a command, these run a shell line, include a file, and stand for the arguments. */
const PLACEHOLDER = /[!@]\{|\{\{args\}\}/;
/** One name that does not fit makes Gemini drop the whole subagent. It takes a server's name to end at the first `_`. */
const VALID_TOOL = /^(?!mcp_)|^mcp_[a-z\d.:-]+_(\*|_*[a-z\d.:-][\w.:-]*)$/i;

export function placeCommand(draft: Draft, command: Placed<Command>, root = EXTENSION, skills = SKILLS): void {
  // Each skill is a command too.
  const name = draft.claimSkillName(command);
  const body = localize(inlineShellAsInstructions(draft, command, command.body), command, draft);
  if (command.allowedTools?.length && !PLACEHOLDER.test(body))
    draft.drop(command, "allowed-tools", "its tools are not approved ahead, so the agent may ask");
  const prompt = PLACEHOLDER.test(body)
    ? `Activate the skill \`${commandAsSkill(draft, command, skills)}\` and follow it. The user gave: {{args}}`
    : withArguments(command, body);
  writeCommand(draft, command, name, prompt, root);
}

/** Gemini has the arguments only as one text, so the model picks the numbered ones from it. */
function withArguments(command: Command, body: string): string {
  const isNumbered = firstArgumentNumber(command) !== undefined || body.includes("$ARGUMENTS[");
  return isNumbered
    ? `The user gave: {{args}}\n${explainArguments(command)}${body}`
    : body.replaceAll("$ARGUMENTS", "{{args}}");
}

/** A command, since the model can pick any skill. */
export function placeManualRule(draft: Draft, rule: Placed<Rule>, usersCommands: string[]): void {
  const body = localize(rule.body, rule, draft);
  if (PLACEHOLDER.test(body) || usersCommands.includes(rule.alias)) ruleAsSkill(draft, rule, SKILLS);
  else {
    writeCommand(draft, rule, draft.claimSkillName(rule), body);
    draft.note(rule, "delivered as a command");
  }
}

function writeCommand(
  draft: Draft,
  item: Placed<Command | Rule>,
  name: string,
  prompt: string,
  root = EXTENSION,
): void {
  const description = basicString(localize(item.description, item, draft));
  draft.writeItem(
    item,
    `${root}/commands/${name}.toml`,
    `description = ${description}\nprompt = ${basicString(prompt)}\n`,
  );
  draft.deliver(item, "converted", name);
}

export function placeSubagent(draft: Draft, subagent: Placed<Subagent>, root = EXTENSION): void {
  const { Glob = [], LS = [], ...others } = namesOf(GEMINI_TOOLS);
  const tools = translateTools(draft, subagent, { ...others, Glob: [...Glob, ...LS], LS });
  const unfit = tools?.filter((tool) => !VALID_TOOL.test(tool)) ?? [];
  if (unfit.length > 0) draft.degrade(subagent, `Gemini refuses the names ${unfit.join(", ")}, so these are withheld`);

  const model = subagent.model?.startsWith("gemini-") ? subagent.model : undefined;
  if (subagent.model && subagent.model !== "inherit" && !model)
    draft.drop(subagent, "model", `it uses the session's model in place of \`${subagent.model}\``);
  const fields = {
    name: subagent.alias,
    description: localize(subagent.description, subagent, draft),
    tools: tools?.filter((tool) => !unfit.includes(tool)),
    model,
  };
  const body = localize(subagent.body, subagent, draft);
  const safeBody = withoutTemplates(body);
  if (safeBody !== body) draft.note(subagent, "each `${name}` in its text is respelled, since Gemini would fail on it");
  draft.writeItem(subagent, `${root}/agents/${subagent.alias}.md`, writeDocument(fields, safeBody));
  draft.deliver(subagent, "converted", subagent.alias);
}

/** `${HOME}` becomes `${HOME:-}` and `${count}` becomes `${ count }`, which a shell and JavaScript read as before. */
function withoutTemplates(text: string): string {
  return text.replace(/\$\{(\w+)\}/g, (_whole, name: string) =>
    /[a-z]/.test(name) ? `\${ ${name} }` : `\${${name}:-}`,
  );
}

/** Outside code, Gemini takes `@word` for a file to import, and drops the word when there is none. */
export function withoutImports(text: string): string {
  return text.replace(/(`+)[\s\S]*?\1|(?<=^|\s)(@[A-Za-z./][^\s`]*)/g, (whole, _ticks, word?: string) =>
    word ? `\`${word}\`` : whole,
  );
}
