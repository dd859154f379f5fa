import { sha256 } from "../../base/hash.ts";
import { shellQuote } from "../../base/shell.ts";
import type { HookEvent } from "../../hooks/call.ts";
import type { Draft } from "../../model/plan.ts";
import { includeEngine, nestHooks } from "../../plan/hook-files.ts";
import { type HookPlan, type HookSupport, planHooks, type Route } from "../../plan/hooks.ts";
import { scopedRulesByHook } from "../../plan/rules.ts";
import { fenceOf } from "../../plan/tools.ts";

const EVENTS: HookEvent[] = [
  "SessionStart",
  "UserPromptSubmit",
  "PreToolUse",
  "PermissionRequest",
  "PostToolUse",
  "SubagentStart",
  "SubagentStop",
  "PreCompact",
  "PostCompact",
  "Stop",
  "SessionEnd",
];

// No hook runs natively: Codex lets a call through on answers that it does not know, such as "ask".
const HOOKS: HookSupport = {
  events: Object.fromEntries(EVENTS.map((name) => [name, { name }])),
  tools: { Bash: ["Bash"], Write: ["apply_patch"], Edit: ["apply_patch"], Agent: ["spawn_agent"] },
};

export function placeHooks(draft: Draft, plugin: string): void {
  // Codex gives a subagent all of its parent's tools, whatever its own file says.
  const fences = draft.items.subagent.flatMap((subagent) => {
    const fence = fenceOf(draft, subagent, true);
    if (fence) draft.note(subagent, "a hook holds it to its tools");
    return fence ?? [];
  });
  const plan = planHooks(draft, HOOKS, { rules: scopedRulesByHook(draft), fences });
  if (plan.routes.length === 0) return;

  includeEngine(draft, "codex", plan, `${plugin}/run`);
  const entries = plan.routes.map((route) => ({
    event: route.nativeEvent,
    matcher: route.tools?.join("|"),
    handler: { type: "command", command: reviewedCommand(draft, plan, route), timeout: route.timeoutSeconds },
  }));
  draft.writeJson(`${plugin}/hooks/hooks.json`, nestHooks(entries));
}

/**
 * Codex asks for a new review whenever this text changes. So it names no generation, and it ends in a digest of
 * the commands behind it: the user is asked again exactly when those change.
 */
function reviewedCommand(draft: Draft, { table }: HookPlan, { event }: Route): string {
  const scripts = table.scripts.filter((script) => script.event === event);
  const digest = sha256(JSON.stringify(scripts.map((script) => [script.package, script.matcher, script.command])));
  return `${shellQuote(draft.node)} "$PLUGIN_ROOT/run/hook.cjs" "$PLUGIN_ROOT/run/hooks.json" ${event} ${digest.slice(0, 12)}`;
}
