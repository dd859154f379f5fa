// Runs the engine from Amp's events. One process may serve several threads.
import type { Env } from "../../../base/env.ts";
import {
  denyInsteadOfAsking,
  type HookCall,
  type HookEvent,
  objectionOf,
  textForModel,
  type Verdict,
} from "../../../runtime/hooks/call.ts";
import { embedEngine } from "../../../runtime/hooks/embedded.ts";
import type { HookTable } from "../../../runtime/hooks/table.ts";
import { type Amp, type EventContext, type ToolCall, textOf } from "./api.ts";
import { callsOfTool, rewrittenInput } from "./tools.ts";

interface Conversation {
  started?: Promise<void>;
  /** Context waits here for the next thing that the model reads: a prompt or a tool's result. */
  held: (string | undefined)[];
  /** A Stop hook's reason, which comes back as a prompt. */
  continuation?: string;
}

/** `roles` names the subagent of each thread that is one. */
export function connectHooks(amp: Amp, table: HookTable, env: Env, roles: Map<string, string>): void {
  const cwd = table.ejected?.project ?? process.cwd();
  const engine = embedEngine(table, env, cwd);
  const conversations = new Map<string, Conversation>();

  amp.on("session.start", (_event, ctx) => start(ctx));

  amp.on("agent.start", async ({ message: prompt }, ctx) => {
    const conversation = conversationOf(ctx);
    await start(ctx);
    if (prompt !== conversation.continuation && !roles.has(ctx.thread.id)) {
      conversation.continuation = undefined;
      const verdict = await ask("UserPromptSubmit", ctx, { prompt });
      if (objectionOf(verdict)) {
        await tell(ctx, `A hook blocked the prompt: ${objectionOf(verdict)}`);
        await ctx.thread.cancel();
        return {};
      }
      conversation.held.push(verdict.context);
    }
    const content = release(ctx);
    return content ? { message: { content, display: false } } : {};
  });

  // A handler has to rule on every call, so there is none unless a hook waits.
  if (engine.listensTo("PreToolUse")) {
    amp.on("tool.call", async (use, ctx) => {
      const verdict = await confirm(ctx, use, await ask("PreToolUse", ctx, {}, use));
      if (verdict.halt) return { action: "error", message: objectionOf(verdict) };
      if (objectionOf(verdict)) return { action: "reject-and-continue", message: textForModel(verdict) };
      conversationOf(ctx).held.push(verdict.context);
      if (!verdict.updatedInput) return { action: "allow" };
      const input = rewrittenInput(use, verdict.updatedInput);
      const message = `A hook wants this call made with other input: ${JSON.stringify(verdict.updatedInput)}`;
      return input ? { action: "modify", input } : { action: "reject-and-continue", message };
    });
  }

  amp.on("tool.result", async (result, ctx) => {
    const { status, output, error } = result;
    if (status === "cancelled") return undefined;
    const verdict = await (status === "error"
      ? ask("PostToolUseFailure", ctx, { error }, result)
      : ask("PostToolUse", ctx, { tool_response: output }, result));
    conversationOf(ctx).held.push(textForModel(verdict));
    if (verdict.halt) await ctx.thread.cancel();
    const text = release(ctx);
    if (!text) return undefined;
    return status === "error"
      ? { status, output, error: withText(error, text) }
      : { status, output: withText(output, text) };
  });

  amp.on("agent.end", async ({ status, messages }, ctx) => {
    if (status !== "done") return undefined;
    const conversation = conversationOf(ctx);
    const verdict = await ask(roles.has(ctx.thread.id) ? "SubagentStop" : "Stop", ctx, {
      stop_hook_active: conversation.continuation !== undefined,
      last_assistant_message: textOf(messages.findLast(({ role }) => role === "assistant")),
    });
    conversation.continuation = verdict.halt ? undefined : objectionOf(verdict);
    return conversation.continuation ? { action: "continue", userMessage: conversation.continuation } : undefined;
  });

  /** Amp announces a session again whenever the user switches back to its thread. */
  function start(ctx: EventContext): Promise<void> {
    const conversation = conversationOf(ctx);
    conversation.started ??= (
      roles.has(ctx.thread.id) ? ask("SubagentStart", ctx, {}) : ask("SessionStart", ctx, { source: "startup" })
    ).then(({ context }) => void conversation.held.push(context));
    return conversation.started;
  }

  async function ask(event: HookEvent, ctx: EventContext, details: object, use?: ToolCall): Promise<Verdict> {
    if (!engine.listensTo(event)) return {};
    const { id } = ctx.thread;
    const role = roles.has(id) && { agent_type: roles.get(id), agent_id: id };
    const call: HookCall = { hook_event_name: event, session_id: id, cwd, ...role, ...details };
    const verdict = await (use ? engine.ask(...callsOfTool(amp, use, call)) : engine.ask(call));
    if (verdict.message) await tell(ctx, verdict.message);
    return verdict;
  }

  async function confirm(ctx: EventContext, { tool, input }: ToolCall, verdict: Verdict): Promise<Verdict> {
    if (verdict.decision !== "ask" || verdict.halt) return verdict;
    const message = `${verdict.reason ?? "A hook asks."}\n${JSON.stringify(verdict.updatedInput ?? input)}`;
    const agrees = await ctx.ui.confirm({ title: `Allow ${tool}?`, message }).catch(ignoreMissingScreen);
    if (agrees === undefined) return denyInsteadOfAsking(verdict);
    return agrees ? { ...verdict, decision: undefined } : { decision: "deny", reason: "The user declined this call." };
  }

  /** A message that cannot be shown must not cost the verdict that came with it. */
  function tell(ctx: EventContext, message: string): Promise<void> {
    return ctx.ui.notify(message).catch(() => amp.logger.log(message));
  }

  function ignoreMissingScreen(error: unknown): undefined {
    if (!amp.helpers.isPluginUINotAvailableError(error)) throw error;
  }

  function conversationOf({ thread }: EventContext): Conversation {
    const conversation = conversations.get(thread.id) ?? { held: [] };
    conversations.set(thread.id, conversation);
    return conversation;
  }

  function release(ctx: EventContext): string {
    return conversationOf(ctx).held.splice(0).filter(Boolean).join("\n\n");
  }
}

function withText(output: unknown, text: string): string {
  return [typeof output === "string" ? output : JSON.stringify(output), text].filter(Boolean).join("\n\n");
}
