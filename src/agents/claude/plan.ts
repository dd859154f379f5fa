import { writeDocument } from "../../base/frontmatter.ts";
import { BUNDLE } from "../../model/agent.ts";
import type { Command, ServerDefinition, Subagent } from "../../model/items.ts";
import type { Draft, Launch, Placed } from "../../model/plan.ts";
import { ruleAsSkill } from "../../plan/as-skills.ts";
import { firstArgumentNumber, replacePositionals } from "../../plan/command-body.ts";
import { localize, localizeFields } from "../../plan/references.ts";
import { joinAlwaysOnRules, rulesThatApply } from "../../plan/rules.ts";
import { placeLanguageServers, prepareServers, type ServerSupport } from "../../plan/servers.ts";
import { placeSkills, type SkillFormat } from "../../plan/skills.ts";
import { toolLimits } from "../../plan/tools.ts";
import { placeHooks } from "./hooks.ts";

const SKILLS: SkillFormat = { dir: "plugin/skills", explicitOnly: "frontmatter" };
const SERVERS: ServerSupport = { understands: () => true, sse: true, options: ["oauth"] };
const MODELS = /^(inherit|sonnet|opus|haiku|fable|claude-[\w.-]+)(\[\w+\])?$/;

export function planClaude(draft: Draft): Launch {
  draft.writeJson("plugin/.claude-plugin/plugin.json", { name: BUNDLE });
  placeSkills(draft, SKILLS);
  placeDocuments(draft, "plugin");
  for (const rule of rulesThatApply(draft, "model", "manual")) ruleAsSkill(draft, rule, SKILLS);
  const rules = joinAlwaysOnRules(draft);
  placeHooks(draft, rules);
  const servers = serverEntries(draft);
  if (servers.length > 0) draft.writeJson("plugin/.mcp.json", { mcpServers: Object.fromEntries(servers) });
  placeLanguageServers(draft, "plugin/.lsp.json");

  const settings = draft.writeJson("settings.json", {
    // Without this, reading a skill's further files needs approval.
    permissions: { allow: [`Read(${absolutePattern(draft.stagingDir)}/**)`] },
    ...(!draft.keepAttribution && { attribution: { commit: "", pr: "" } }),
  });
  // Joined by `=`, since a flag that takes a list would swallow the user's prompt.
  return {
    args: [
      `--plugin-dir=${draft.path("plugin")}`,
      `--settings=${settings}`,
      ...(rules ? [`--append-system-prompt-file=${draft.write("rules.md", `${rules}\n`)}`] : []),
    ],
  };
}

export function placeDocuments(draft: Draft, dir: string): void {
  for (const command of draft.items.command) placeCommand(draft, command, dir);
  for (const subagent of draft.items.subagent) placeSubagent(draft, subagent, dir);
}

function placeCommand(draft: Draft, command: Placed<Command>, dir: string): void {
  // Commands and skills share one set of names, and a plain `/name` works only with `name` set.
  const name = draft.claimSkillName(command);
  const fields = {
    ...localizeFields(command.fields, command, draft),
    name,
    description: command.description,
    "argument-hint": command.argumentHint,
    model: knownModel(draft, command, command.fields.model),
  };
  const body = replacePositionals(command, command.body, (position) => `$${position}`);
  if (firstArgumentNumber(command) === 1)
    draft.note(command, "its arguments are renumbered, since Claude Code counts from `$0`");
  draft.writeItem(command, `${dir}/commands/${name}.md`, writeDocument(fields, localize(body, command, draft)));
  draft.deliver(command, "native", draft.naming.qualifier + name);
}

function placeSubagent(draft: Draft, subagent: Placed<Subagent>, dir: string): void {
  const { allowed, denied } = toolLimits(draft, subagent);
  const ownNames = (rules: string[]) => rules.map((rule) => localize(rule, subagent, draft));
  const { readonly, is_background: background, ...published } = localizeFields(subagent.fields, subagent, draft);
  const fields = {
    background,
    ...published,
    name: subagent.alias,
    description: localize(subagent.description, subagent, draft),
    tools: allowed && ownNames(allowed),
    disallowedTools: denied.length > 0 ? ownNames(denied) : undefined,
    model: knownModel(draft, subagent, subagent.model),
  };
  draft.writeItem(
    subagent,
    `${dir}/agents/${subagent.alias}.md`,
    writeDocument(fields, localize(subagent.body, subagent, draft)),
  );
  draft.deliver(subagent, subagent.readOnly ? "converted" : "native", draft.naming.qualifier + subagent.alias);
  if (subagent.readOnly) draft.note(subagent, "read-only: it has no shell and no tool that writes");
}

function knownModel(draft: Draft, item: Placed, model: unknown): string | undefined {
  if (typeof model === "string" && MODELS.test(model)) return model;
  if (model) draft.drop(item, "model", `it uses the session's model in place of \`${model}\``);
  return undefined;
}

export function serverEntries(draft: Draft) {
  return prepareServers(draft, SERVERS).map(({ name, definition }) => [name, serverEntry(definition)] as const);
}

export function serverEntry(server: ServerDefinition) {
  if (server.transport === "stdio") return { command: server.command, args: server.args, env: server.env };
  const { transport, url, headers, oauth } = server;
  return {
    type: transport,
    url,
    headers,
    oauth: oauth && {
      clientId: oauth.clientId,
      callbackPort: oauth.callbackPort,
      scopes: oauth.scopes?.join(" "),
      authServerMetadataUrl: oauth.metadataUrl,
    },
  };
}

/** Permission rules are gitignore patterns in which `//` starts an absolute path, and a drive is written `/c`. */
function absolutePattern(dir: string): string {
  const posix = dir.replace(
    /^([A-Za-z]):(.*)/s,
    (_all, drive: string, rest: string) => `/${drive.toLowerCase()}${rest.replaceAll("\\", "/")}`,
  );
  return `/${posix.replace(/[*?[\]\\]/g, "\\$&")}`;
}
