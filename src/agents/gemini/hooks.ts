import type { Draft } from "../../model/agent/plan.ts";
import { standaloneCommand, wellTypedHandler } from "../../pipeline/plan/hook-command.ts";
import { type HookEntry, includeEngine, nestHooks } from "../../pipeline/plan/hook-files.ts";
import { eventOf, type HookSupport, planHooks } from "../../pipeline/plan/hooks.ts";
import { scopedRulesByHook } from "../../pipeline/plan/rules.ts";
import { GEMINI_EVENTS, GEMINI_TOOLS } from "../../runtime/hooks/dialects/gemini.ts";
import { namesOf } from "../../runtime/hooks/native-tools.ts";

const IS_WINDOWS = process.platform === "win32";

const HOOKS: HookSupport = {
  dialect: "gemini",
  events: {
    ...Object.fromEntries([...GEMINI_EVENTS].map(([name, event]) => [event, { name }])),
    // Gemini would put the context before a headless prompt, which then no longer starts with its `/command`.
    SessionStart: { name: "SessionStart", contextAt: "UserPromptSubmit" },
    PreToolUse: { name: "BeforeTool", contextAt: "PostToolUse" },
    PostToolUseFailure: { name: "AfterTool" },
    SubagentStart: { name: "BeforeTool" },
    SubagentStop: {
      name: "AfterTool",
      loss: "its objection goes to the main conversation, since the subagent has ended",
    },
  },
  tools: namesOf(GEMINI_TOOLS),
  // On Windows Gemini runs hooks in PowerShell, which cannot read our line.
  runsNatively: (hook) =>
    hook.dialect === "gemini" && hook.command !== undefined && eventOf(hook) !== "SessionStart" && !IS_WINDOWS,
};

export function placeHooks(draft: Draft, root: string): void {
  const entries = hookEntries(draft);
  if (entries.length > 0) draft.writeJson(`${root}/hooks/hooks.json`, nestHooks(entries));
}

export function hookEntries(draft: Draft): HookEntry[] {
  const plan = planHooks(draft, HOOKS, { rules: scopedRulesByHook(draft) });
  const engine = includeEngine(draft, "gemini", plan);
  return [
    ...plan.native.map((hook) => ({
      event: hook.name,
      matcher: hook.matcher,
      handler: {
        ...wellTypedHandler(hook.handler),
        type: "command",
        command: standaloneCommand(draft, hook),
        env: undefined,
      },
    })),
    ...plan.routes.map((route) => {
      const tools = route.event.startsWith("Subagent") ? HOOKS.tools.Agent : route.tools;
      return {
        event: route.nativeEvent,
        matcher: tools && `^(${tools.join("|")})$`,
        handler: {
          type: "command",
          name: `agentpack ${draft.ejection ? "ejected " : ""}${route.event}`,
          command: (IS_WINDOWS && !draft.ejection ? "& " : "") + engine(route),
          timeout: route.timeoutSeconds * 1000,
        },
      };
    }),
  ];
}
