import { writeDocument } from "../../base/frontmatter.ts";
import type { Placed } from "../../model/agent/placed.ts";
import type { Draft } from "../../model/agent/plan.ts";
import type { Command, Subagent } from "../../model/package/items.ts";
import { firstArgumentNumber, replacePositionals } from "../../pipeline/plan/command-body.ts";
import { dropModel } from "../../pipeline/plan/fields.ts";
import { isAtHome, isWrittenFor } from "../../pipeline/plan/names.ts";
import { descriptionOf, localize, localizeFields } from "../../pipeline/plan/references.ts";
import { AT_WORD_START, withoutStrayShell } from "../../pipeline/plan/shell-guard.ts";
import { ownToolPrefix, toolLimits } from "../../pipeline/plan/tools.ts";

/** Claude Code takes a folder with a `skill.md` for one skill, and loads no command from it. */
const SKILL_NAME = /(^|:)skill$/i;
const MODELS = /^(inherit|sonnet|opus|haiku|fable|claude-[\w.-]+)(\[\w+\])?$/;

export function placeDocuments(draft: Draft, dir: string): void {
  for (const command of draft.items.command) placeCommand(draft, command, dir);
  for (const subagent of draft.items.subagent) placeSubagent(draft, subagent, dir);
}

/** For a plugin's manifest, where a command's file cannot have its name. */
export function listedCommands(draft: Draft): Record<string, { source: string }> | undefined {
  const { command } = draft.items;
  if (!command.some((one) => SKILL_NAME.test(draft.names.of(one).inner))) return undefined;
  return Object.fromEntries(
    command.map((one) => [draft.names.of(one).inner, { source: `./${commandFile(draft, one)}` }]),
  );
}

function commandFile(draft: Draft, command: Placed<Command>): string {
  const { inner } = draft.names.of(command);
  return `commands/${inner.replaceAll(":", "/")}${SKILL_NAME.test(inner) ? "~" : ""}.md`;
}

function placeCommand(draft: Draft, command: Placed<Command>, dir: string): void {
  const { inner, full } = draft.names.of(command);
  const fields = {
    ...localizeFields(command.fields, command, draft),
    // A plain `/name` works only with `name` set.
    name: (isAtHome(command, draft.format) && command.fields.name) || (inner.includes(":") ? undefined : inner),
    description: offeredDescription(draft, command),
    "argument-hint": command.argumentHint,
    model: knownModel(draft, command, command.fields.model),
  };
  // A command that names its arguments is written for the count from `$0`.
  const countsFromOne = firstArgumentNumber(command) === 1 && command.fields.arguments === undefined;
  const body = countsFromOne ? replacePositionals(command, command.body, (position) => `$${position}`) : command.body;
  if (countsFromOne) draft.note(command, "its arguments are renumbered, since Claude Code counts from `$0`");
  draft.writeItem(
    command,
    `${dir}/${commandFile(draft, command)}`,
    writeDocument(fields, withoutStrayShell(localize(body, command, draft), command.body, AT_WORD_START)),
  );
  draft.deliver(command, "native", full);
  const hidden = draft.items.skill.find((skill) => draft.names.of(skill).full === full);
  if (hidden)
    draft.degrade(
      hidden,
      "its package has a command of the same name, which Claude Code takes in its place, as it does natively",
    );
}

function placeSubagent(draft: Draft, subagent: Placed<Subagent>, dir: string): void {
  const { inner, full, file } = draft.names.of(subagent);
  const { allowed, denied } = toolLimits(draft, subagent);
  const ownNames = (rules: string[]) =>
    rules.map((rule) =>
      rule.startsWith("mcp__")
        ? rule.replace(/^mcp__(.+?)(__|$)/, (_whole, server: string, end: string) =>
            ownToolPrefix(draft, server).slice(0, end ? undefined : -2),
          )
        : localize(rule, subagent, draft),
    );
  const { readonly, is_background: background, ...published } = localizeFields(subagent.fields, subagent, draft);
  const fields = {
    background,
    ...published,
    name: inner,
    description: offeredDescription(draft, subagent),
    tools: allowed && ownNames(allowed),
    disallowedTools: denied.length > 0 ? ownNames(denied) : undefined,
    model: knownModel(draft, subagent, subagent.model),
  };
  draft.writeItem(
    subagent,
    `${dir}/agents/${file}.md`,
    writeDocument(fields, localize(subagent.body, subagent, draft)),
  );
  draft.deliver(subagent, subagent.readOnly ? "converted" : "native", full);
  if (subagent.readOnly) draft.note(subagent, "read-only: it has no shell and no tool that writes");
}

/** Claude Code offers the model no command without a description, so its own plugins get none made up. */
function offeredDescription(draft: Draft, item: Placed<Command | Subagent>): string | undefined {
  const staysWithout = !draft.ejection && isAtHome(item, draft.format) && item.fields.description === undefined;
  return staysWithout ? undefined : descriptionOf(item, draft);
}

function knownModel(draft: Draft, item: Placed<Command | Subagent>, model: unknown): string | undefined {
  const isKnown = typeof model === "string" && (MODELS.test(model) || isWrittenFor(item, draft.format));
  return isKnown ? model : dropModel(draft, item);
}
