import { shellLine } from "../../base/shell.ts";
import { groupBy } from "../../base/values.ts";
import type { WrapperSpec } from "../../features/build/hooks.ts";
import { BUNDLE, pluginDir } from "../../model/agent/agent.ts";
import type { Placed } from "../../model/agent/placed.ts";
import type { PlanBuilder } from "../../model/agent/plan.ts";
import type { Hook } from "../../model/package/items.ts";
import { relayArguments, standaloneCommand, wellTypedHandler } from "../../pipeline/plan/hook-command.ts";
import { type HookEntry, includeEngine, nestHooks } from "../../pipeline/plan/hook-files.ts";
import { type HookSupport, planHooks, type Route } from "../../pipeline/plan/hooks.ts";
import { followNames, localizeFields } from "../../pipeline/plan/references.ts";
import { LONGEST_HOOK_TEXT, scopedRulesByHook } from "../../pipeline/plan/rules.ts";
import { HOOK_EVENTS } from "../../runtime/hooks/call.ts";
import { claudeAnswer } from "../../runtime/hooks/dialects/claude.ts";
import type { ScopedRule } from "../../runtime/hooks/table.ts";

type PluginHook = HookEntry & { plugin?: string };

/** At these, what a hook prints is mostly text for the model. */
const SPEAKING_EVENTS = ["SessionStart", "UserPromptSubmit", "SubagentStart"];
const PRINT_FILE = "process.stdout.write(require('fs').readFileSync(process.argv[1]))";
const TOOLS = ["Bash", "Read", "Write", "Edit", "Glob", "Grep", "Agent", "Skill", "WebFetch", "WebSearch"];

const HOOKS: HookSupport = {
  events: Object.fromEntries(HOOK_EVENTS.map((name) => [name, { name }])),
  tools: Object.fromEntries(TOOLS.map((tool) => [tool, [tool]])),
  runsNatively: (hook, builder) =>
    hook.dialect === "claude" && (hook.command === undefined || !needsTranslation(hook, builder)),
};

export const claudeWrappers: WrapperSpec = {
  format: "claude",
  support: HOOKS,
  runtime: "claude-wrapper.mjs",
  rootToken: "${CLAUDE_PLUGIN_ROOT}",
  toolPrefix: (plugin, server) => `mcp__plugin_${plugin}_${server.replace(/[^\w-]/g, "_")}__`,
  entry: engineEntry,
};

/** A hook that Claude Code runs by itself is in its own plugin, which gives it that plugin's options. */
export function placeHooks(builder: PlanBuilder, alwaysOnRules: string): void {
  const entries: PluginHook[] = [
    ...hookEntries(builder, scopedRulesByHook(builder)),
    ...rulesForSubagents(builder, alwaysOnRules),
  ];
  for (const [plugin, own] of groupBy(entries, ({ plugin = BUNDLE }) => plugin))
    builder.writeJson(`${pluginDir(plugin)}/hooks/hooks.json`, nestHooks(own));
}

export function hookEntries(builder: PlanBuilder, rules: ScopedRule[] = []): PluginHook[] {
  const plan = planHooks(builder, HOOKS, { rules });
  const engine = includeEngine(builder, "claude", plan);
  return [
    ...plan.native.map((hook) => ({ ...nativeEntry(builder, hook), plugin: hook.from.plugin })),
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
function rulesForSubagents(builder: PlanBuilder, rules: string): HookEntry[] {
  const piece = new RegExp(`.{1,${LONGEST_HOOK_TEXT}}(?:\\n|$)|.{1,${LONGEST_HOOK_TEXT}}`, "gsu");
  return (rules.match(piece) ?? []).map((context, index) => {
    const file = builder.writeJson(`run/rules-${index}.json`, claudeAnswer("SubagentStart", { context }));
    const print = builder.windows
      ? nodeArguments(builder, ["-e", PRINT_FILE, file])
      : { command: shellLine(["cat", file]) };
    return { event: "SubagentStart", handler: { type: "command", ...print } };
  });
}

/** Its servers' tools or its items have other names than the script knows, or it names Codex's `apply_patch`. */
function needsTranslation(hook: Placed<Hook>, builder: PlanBuilder): boolean {
  const { matcher = "", condition = "", handler, name, from } = hook;
  const { servers = {}, items = {} } = builder.names.renamingFor(hook);
  const filter = `${matcher}${condition}`;
  const namesServer =
    filter.includes("mcp__") &&
    Object.keys(servers).some((prefix) => prefix.startsWith("mcp__plugin_") || !filter.includes("mcp__plugin_"));
  const mayNameItems =
    SPEAKING_EVENTS.includes(name) &&
    !handler.async &&
    !handler.asyncRewake &&
    Object.keys(items).some((item) => item.startsWith(`${from.name}:`));
  return namesServer || mayNameItems || matcher.includes("apply_patch") || handler.shell === "powershell";
}

function nativeEntry(builder: PlanBuilder, hook: Placed<Hook>): HookEntry {
  const { args, ...published } = localizeFields(
    wellTypedHandler({ ...hook.handler, command: undefined }),
    hook,
    builder,
  );
  const handler =
    hook.command === undefined ? published : { ...published, type: "command", ...nativeCommand(builder, hook) };
  return { event: hook.name, matcher: hook.matcher && followNames(hook.matcher, hook, builder), handler };
}

function nativeCommand(builder: PlanBuilder, hook: Placed<Hook>) {
  return builder.windows
    ? nodeArguments(builder, relayArguments(builder, hook))
    : { command: standaloneCommand(builder, hook) };
}

/** Claude Code starts this form without a shell, so it works with Git Bash and without. */
function nodeArguments({ node }: PlanBuilder, args: string[]) {
  return { command: node, args, shell: undefined };
}
