import { join } from "node:path";
import { writeDocument } from "../../base/frontmatter.ts";
import { BUNDLE } from "../../model/agent.ts";
import type { Command, ServerDefinition } from "../../model/items.ts";
import type { Draft, Launch, Placed, RedirectedHome } from "../../model/plan.ts";
import { ruleAsSkill } from "../../plan/as-skills.ts";
import { inlineShellAsInstructions, replacePositionals } from "../../plan/command-body.ts";
import { escapeDollars, hasBareDollar } from "../../plan/dollars.ts";
import { localize, localizeFields } from "../../plan/references.ts";
import { joinAlwaysOnRules, rulesThatApply } from "../../plan/rules.ts";
import { placeLanguageServers, prepareServers, type ServerSupport } from "../../plan/servers.ts";
import { placeSkills, type SkillFormat } from "../../plan/skills.ts";
import { HOOKS_FILE, placeHooks } from "./hooks.ts";
import { listSubagents, placeSubagent } from "./subagents.ts";
import { AUTH_VARIABLE, CONFIG, type GrokSetup, HOME_VARIABLE } from "./survey.ts";

export const RULES_FILE = `rules/${BUNDLE}.md`;
const SKILLS: SkillFormat = {
  dir: "plugin/skills",
  explicitOnly: "frontmatter",
  longestDescription: 1024,
  // Grok reads 4,096 bytes. The rest is room for a file that is laid out more widely than we would write it.
  longestFrontmatter: 3000,
};
const SERVERS: ServerSupport = { understands: (text) => !hasBareDollar(text), sse: true };

export function planGrok(draft: Draft, setup: GrokSetup): Launch {
  draft.writeJson("plugin/plugin.json", { name: BUNDLE });
  placeSkills(draft, SKILLS);
  for (const command of draft.items.command) placeCommand(draft, command);
  for (const subagent of draft.items.subagent) placeSubagent(draft, subagent, "plugin");
  for (const rule of rulesThatApply(draft, "model", "manual")) ruleAsSkill(draft, rule, SKILLS);
  placeHooks(draft);
  placeServers(draft);
  placeLanguageServers(draft, "plugin/.lsp.json");
  const rules = [joinAlwaysOnRules(draft), listSubagents(draft)].filter(Boolean).join("\n\n");
  if (rules) draft.write(RULES_FILE, writeDocument({}, `${rules}\n`));

  return {
    args: [],
    // Signing in would replace a link, so Grok is sent to the real file.
    env: { [AUTH_VARIABLE]: setup.authFile, ...(draft.items.lsp.length > 0 && { GROK_LSP_TOOLS: "1" }) },
    home: redirectedHome(draft, setup),
    warnings: setup.patch ? reportBlockedServers(draft, setup) : [reportDisabledPlugin(draft, setup)],
  };
}

function redirectedHome(draft: Draft, { home, patch = [] }: GrokSetup): RedirectedHome {
  const files = [RULES_FILE, HOOKS_FILE].filter((file) => draft.has(file)).map((file) => [file, draft.path(file)]);
  return {
    variable: HOME_VARIABLE,
    real: home,
    folders: ["plugins", "rules", "hooks"],
    create: ["sessions", "worktrees"],
    // A running leader process serves the user's own home, without our items.
    skip: String.raw`^(auth\.json[^/]*|[^/]*\.(lock|sock|pid))$`,
    // The sandbox does not start if one of these is a link.
    copied: "^hooks(/|-paths$)",
    merged: [CONFIG, "trusted_folders.toml", "mcp_credentials.json"],
    patches: { [CONFIG]: patch },
    ours: { [`plugins/${BUNDLE}`]: draft.path("plugin"), ...Object.fromEntries(files) },
  };
}

function reportBlockedServers(draft: Draft, { blocked }: GrokSetup): string[] {
  const reason =
    "Grok starts no ejected server until you trust the project; accept its question, or pass `--trust` once";
  const servers = [...draft.items.mcp, ...draft.items.lsp].filter(({ kind, alias }) => blocked?.[kind].includes(alias));
  for (const server of servers) draft.skip(server, reason);
  return servers.length > 0 ? [reason] : [];
}

function reportDisabledPlugin(draft: Draft, { home }: GrokSetup): string {
  const reason = `the plugin \`${BUNDLE}\` cannot be enabled; check that ${join(home, CONFIG)} is valid, and that its \`plugins.disabled\` does not name it`;
  const { skill, command, subagent, mcp, lsp } = draft.items;
  for (const item of [skill, command, subagent, mcp, lsp, rulesThatApply(draft, "model", "manual")].flat())
    draft.skip(item, reason);
  return reason;
}

function placeCommand(draft: Draft, command: Placed<Command>): void {
  const name = draft.claimSkillName(command);
  const fields = {
    ...localizeFields(command.fields, command, draft),
    name,
    description: localize(command.description, command, draft),
    "argument-hint": command.argumentHint,
    model: undefined,
  };
  const body = replacePositionals(command, command.body, (position) => `$${position}`);
  const text = localize(inlineShellAsInstructions(draft, command, body), command, draft);
  draft.writeItem(command, `plugin/commands/${name}.md`, writeDocument(fields, text));
  draft.deliver(command, "native", draft.naming.qualifier + name);
}

function placeServers(draft: Draft): void {
  const servers = serverEntries(draft);
  if (servers.length > 0) draft.writeJson("plugin/.mcp.json", { mcpServers: Object.fromEntries(servers) });
}

export function serverEntries(draft: Draft): [string, unknown][] {
  return prepareServers(draft, SERVERS).map(({ name, definition }) => [name, serverEntry(definition)]);
}

function serverEntry(server: ServerDefinition) {
  return server.transport === "stdio"
    ? { command: escapeDollars(server.command), args: server.args.map(escapeDollars), env: server.env }
    : { type: server.transport, url: server.url, headers: server.headers };
}
