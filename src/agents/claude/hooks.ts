import { shellLine } from "../../base/shell.ts";
import type { WrapperSpec } from "../../build/hooks.ts";
import { HOOK_EVENTS } from "../../hooks/call.ts";
import { claudeAnswer } from "../../hooks/dialects/claude.ts";
import type { ScopedRule } from "../../hooks/table.ts";
import type { Hook } from "../../model/items.ts";
import type { Draft, Placed } from "../../model/plan.ts";
import { standaloneCommand } from "../../plan/hook-command.ts";
import { type HookEntry, includeEngine, nestHooks } from "../../plan/hook-files.ts";
import { type HookSupport, planHooks, type Route } from "../../plan/hooks.ts";
import { localize, localizeFields } from "../../plan/references.ts";
import { LONGEST_HOOK_TEXT, scopedRulesByHook } from "../../plan/rules.ts";

const TOOLS = ["Bash", "Read", "Write", "Edit", "Glob", "Grep", "Agent", "Skill", "WebFetch", "WebSearch"];

const HOOKS: HookSupport = {
  events: Object.fromEntries(HOOK_EVENTS.map((name) => [name, { name }])),
  tools: Object.fromEntries(TOOLS.map((tool) => [tool, [tool]])),
  runsNatively: (hook, draft) =>
    hook.dialect === "claude" && (hook.command === undefined || !needsTranslation(hook, draft)),
};

export const claudeWrappers: WrapperSpec = {
  support: HOOKS,
  runtime: "claude-wrapper.mjs",
  rootToken: "${CLAUDE_PLUGIN_ROOT}",
  toolPrefix: (plugin, server) => `mcp__plugin_${plugin}_${server.replace(/[^\w-]/g, "_")}__`,
  entry: engineEntry,
};

export function placeHooks(draft: Draft, alwaysOnRules: string): void {
  const entries = [...hookEntries(draft, scopedRulesByHook(draft)), ...rulesForSubagents(draft, alwaysOnRules)];
  if (entries.length > 0) draft.writeJson("plugin/hooks/hooks.json", nestHooks(entries));
}

export function hookEntries(draft: Draft, rules: ScopedRule[] = []): HookEntry[] {
  const plan = planHooks(draft, HOOKS, { rules });
  const engine = includeEngine(draft, "claude", plan);
  return [
    ...plan.native.map((hook) => nativeEntry(draft, hook)),
    ...plan.routes.map((route) => engineEntry(route, engine(route))),
  ];
}

function engineEntry({ nativeEvent, tools, timeoutSeconds }: Route, command: string): HookEntry {
  return {
    event: nativeEvent,
    matcher: tools?.join("|"),
    handler: { type: "command", command, timeout: timeoutSeconds },
  };
}

/** Subagents do not get the appended prompt. A hook's longer output is cut to a preview, so each piece has its own. */
function rulesForSubagents(draft: Draft, rules: string): HookEntry[] {
  const piece = new RegExp(`.{1,${LONGEST_HOOK_TEXT}}(?:\\n|$)|.{1,${LONGEST_HOOK_TEXT}}`, "gsu");
  return (rules.match(piece) ?? []).map((context, index) => {
    const file = draft.writeJson(`run/rules-${index}.json`, claudeAnswer("SubagentStart", { context }));
    return { event: "SubagentStart", handler: { type: "command", command: shellLine(["cat", file]) } };
  });
}

/** A bundled server's tools have other names than the script knows, and only Codex has `apply_patch`. */
function needsTranslation({ matcher = "", condition = "", handler }: Hook, draft: Draft): boolean {
  const namesServer = draft.allServers.length > 0 && `${matcher}${condition}`.includes("mcp__");
  return namesServer || matcher.includes("apply_patch") || handler.shell === "powershell";
}

function nativeEntry(draft: Draft, hook: Placed<Hook>): HookEntry {
  const { args, ...published } = localizeFields(hook.handler, hook, draft);
  const handler =
    hook.command === undefined ? published : { ...published, type: "command", command: standaloneCommand(draft, hook) };
  return { event: hook.name, matcher: hook.matcher && localize(hook.matcher, hook, draft), handler };
}
