// Runs the engine from the callbacks of extension-api.ts. Each agent wires up the events in which it differs.
import { homedir } from "node:os";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Env } from "../../base/env.ts";
import { BUNDLE } from "../../model/agent/agent.ts";
import { denyInsteadOfAsking, type HookCall, type HookEvent, type Verdict } from "./call.ts";
import { embedEngine } from "./embedded.ts";
import {
  type ExtensionApi,
  type ExtensionContext,
  type Input,
  type SharedEvents,
  type ToolEvent,
  textOf,
} from "./extension-api.ts";
import type { HookTable } from "./table.ts";

export interface ToolUse {
  tool_name: string;
  tool_input: Input;
}

export interface Host {
  /** A tool call in neutral words. It is none where the agent only talks to itself. */
  decode(event: ToolEvent, cwd: string): ToolUse[];
  /** A hook's new input in the agent's keys, or `undefined` where that cannot be said. */
  encode(event: ToolEvent, updated: Input): Input | undefined;
  subagent(ctx: ExtensionContext): string | undefined;
  /** Reaches the user when there is no terminal interface. */
  warn(message: string): void;
}

type Ruling = { block: true; reason: string } | { input: Input } | undefined;

export function connectHooks(api: ExtensionApi<SharedEvents>, table: HookTable, env: Env, host: Host) {
  /** Context waits here for the next thing that the model reads: a prompt or a tool's result. */
  const held: string[] = [];
  const release = () => held.splice(0).join("\n\n");
  const hold = (...texts: (string | undefined)[]) => held.push(...texts.flatMap((text) => text || []));
  let isContinuing = false;

  api.on("tool_result", async (event, ctx) => {
    const text = textOf(event.content);
    const outcome = event.isError ? { error: text } : { tool_response: text };
    const uses = toolUses(event, ctx).map((use) => ({ ...use, ...outcome }));
    const verdict = await ask(event.isError ? "PostToolUseFailure" : "PostToolUse", ctx, uses);
    hold(objectionIn(verdict), verdict.context);
    if (verdict.halt) halt(ctx, verdict);
    return held.length > 0 ? { content: [...event.content, { type: "text", text: release() }] } : undefined;
  });
  api.on("session_before_compact", async ({ reason, customInstructions = "" }, ctx) => {
    await ask("PreCompact", ctx, [{ trigger: triggerOf(reason), custom_instructions: customInstructions }]);
  });
  api.on("session_compact", async ({ reason }, ctx) => {
    await ask("PostCompact", ctx, [{ trigger: triggerOf(reason) }]);
    if (!host.subagent(ctx)) await start(ctx, "compact");
  });
  api.on("session_shutdown", async ({ reason }, ctx) => {
    if (reason !== "reload" && !host.subagent(ctx))
      await ask("SessionEnd", ctx, [{ reason: reason === "new" ? "clear" : "other" }]);
  });

  /** `reason` is the agent's word for why a session begins, if it has one. */
  async function start(ctx: ExtensionContext, reason?: string): Promise<void> {
    if (reason === "reload") return;
    const hasHistory = ctx.sessionManager.getEntries().some(({ type }) => type === "message");
    const source = reason === "compact" ? reason : reason === "new" ? "clear" : hasHistory ? "resume" : "startup";
    const verdict = await (host.subagent(ctx) ? ask("SubagentStart", ctx) : ask("SessionStart", ctx, [{ source }]));
    hold(verdict.context);
  }

  async function admitsPrompt(ctx: ExtensionContext, prompt: string): Promise<boolean> {
    if (host.subagent(ctx)) return true;
    isContinuing = false;
    const verdict = await ask("UserPromptSubmit", ctx, [{ prompt }]);
    const objection = objectionIn(verdict);
    if (objection) tell(ctx, `A hook blocked the prompt: ${objection}`);
    else hold(verdict.context);
    return !objection;
  }

  async function beforeTool(event: ToolEvent, ctx: ExtensionContext): Promise<Ruling> {
    const verdict = await confirm(ctx, event, await ask("PreToolUse", ctx, toolUses(event, ctx)));
    const objection = objectionIn(verdict);
    if (verdict.halt) halt(ctx, verdict);
    if (objection) return { block: true, reason: [objection, verdict.context ?? []].flat().join("\n\n") };
    hold(verdict.context);
    if (!verdict.updatedInput) return undefined;
    const input = host.encode(event, verdict.updatedInput);
    // The hook did not agree to the call as it stands.
    const reason = `A hook wants this call made with other input: ${JSON.stringify(verdict.updatedInput)}`;
    return input ? { input } : { block: true, reason };
  }

  /** Why the agent has to go on, if it has to. */
  async function beforeStop(ctx: ExtensionContext): Promise<string | undefined> {
    const last = ctx.sessionManager.getEntries().findLast(({ message }) => message?.role === "assistant");
    const verdict = await ask(host.subagent(ctx) ? "SubagentStop" : "Stop", ctx, [
      { stop_hook_active: isContinuing, last_assistant_message: textOf(last?.message?.content) },
    ]);
    isContinuing = verdict.decision === "deny" && !verdict.halt;
    return isContinuing ? (verdict.reason ?? "A hook asks you to go on.") : undefined;
  }

  function toolUses(event: ToolEvent, ctx: ExtensionContext) {
    return host.decode(event, ctx.cwd).map((use) => ({ ...use, tool_use_id: event.toolCallId }));
  }

  async function ask(event: HookEvent, ctx: ExtensionContext, details: Partial<HookCall>[] = [{}]): Promise<Verdict> {
    const engine = embedEngine(table, env, ctx.cwd);
    if (!engine.listensTo(event)) return {};
    const session = ctx.sessionManager.getSessionId();
    const subagent = host.subagent(ctx);
    const [first, ...rest] = details.map((detail) => ({
      hook_event_name: event,
      session_id: session,
      transcript_path: ctx.sessionManager.getSessionFile() ?? "",
      cwd: ctx.cwd,
      ...(subagent && { agent_type: subagent, agent_id: session }),
      ...detail,
    }));
    const verdict = first ? await engine.ask(first, ...rest) : {};
    if (verdict.message) tell(ctx, verdict.message);
    return verdict;
  }

  function halt(ctx: ExtensionContext, verdict: Verdict): void {
    tell(ctx, `A hook ended the turn. ${verdict.reason ?? ""}`.trim());
    ctx.abort();
  }

  function tell(ctx: ExtensionContext, message: string): void {
    if (ctx.hasUI) ctx.ui.notify(message, "warning");
    else host.warn(message);
  }

  /** What to return from `before_agent_start`. */
  const heldContext = () => (held.length > 0 ? { message: hiddenMessage(release()) } : undefined);
  return { start, admitsPrompt, heldContext, beforeTool, beforeStop };
}

export function hiddenMessage(content: string) {
  return { customType: BUNDLE, content, display: false };
}

/** The file that a tool opens for this path. A guard must see the same one, however the model spells it. */
export function toolPath(path: unknown, cwd: string): string {
  const text = String(path).replace(/^@/, "");
  if (text.startsWith("file://")) return fileURLToPath(text);
  return resolve(cwd, text.replace(/^~(?=$|[\\/])/, homedir));
}

async function confirm(ctx: ExtensionContext, { toolName, input }: ToolEvent, verdict: Verdict): Promise<Verdict> {
  if (verdict.decision !== "ask" || verdict.halt || !ctx.hasUI) return denyInsteadOfAsking(verdict);
  const call = JSON.stringify(verdict.updatedInput ?? input);
  const agrees = await ctx.ui.confirm(`Allow ${toolName}?`, `${verdict.reason ?? "A hook asks."}\n${call}`);
  return agrees ? { ...verdict, decision: undefined } : { decision: "deny", reason: "The user declined this call." };
}

function objectionIn({ decision, halt, reason }: Verdict): string | undefined {
  return decision === "deny" || halt ? (reason ?? "Blocked by a hook.") : undefined;
}

function triggerOf(reason: string | undefined): string {
  return reason === "manual" ? "manual" : "auto";
}
