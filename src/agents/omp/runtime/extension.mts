// Runs inside omp, once for the session and once for each subagent, to serve the hooks and to wait for the servers.
import { readStagedJson } from "../../../base/staged-json.ts";
import { BUNDLE } from "../../../model/agent/agent.ts";
import { isSuperseded } from "../../../runtime/hooks/ejected.ts";
import type { ExtensionApi, ExtensionContext, SharedEvents, ToolEvent } from "../../../runtime/hooks/extension-api.ts";
import { connectHooks } from "../../../runtime/hooks/extension-hooks.ts";
import { awaitServers } from "../await-servers.ts";
import { CONFIG_FILE, type Config } from "../config.ts";
import { decode, encode, YIELD } from "../tools.ts";

interface Events extends SharedEvents {
  session_start: unknown;
  session_switch: { reason: string };
  before_agent_start: { prompt: string };
  tool_call: ToolEvent;
  session_stop: unknown;
}

export default function agentpack(omp: ExtensionApi<Events>): void {
  const config = readStagedJson<Config>(new URL(`../${CONFIG_FILE}`, import.meta.url));
  if (isSuperseded(config.hooks, process.env)) return;
  const warn = (message: string) => console.error(`${BUNDLE}: ${message}`);
  const hooks = connectHooks(omp, config.hooks, process.env, { decode, encode, subagent, warn });
  /** A Stop hook's reason comes back as a prompt, but not as the user's. */
  let continuation: string | undefined;

  omp.on("session_start", (_event, ctx) => hooks.start(ctx));
  // A handler of its own, since omp limits the time of each, and logs its failure.
  omp.on("session_start", async (_event, ctx) => {
    if (config.hasServers && !ctx.hasUI && !subagent(ctx)) await awaitServers();
  });
  omp.on("session_switch", ({ reason }, ctx) => hooks.start(ctx, reason));
  omp.on("before_agent_start", async ({ prompt }, ctx) => {
    const isOurs = continuation !== undefined && prompt.includes(continuation);
    continuation = undefined;
    return isOurs || (await hooks.admitsPrompt(ctx, prompt)) ? hooks.heldContext() : ctx.abort();
  });
  omp.on("tool_call", async (event, ctx) => {
    if (event.toolName !== YIELD || !subagent(ctx)) return hooks.beforeTool(event, ctx);
    const reason = await hooks.beforeStop(ctx);
    return reason ? { block: true, reason } : undefined;
  });
  omp.on("session_stop", async (_event, ctx) => {
    continuation = await hooks.beforeStop(ctx);
    return continuation ? { decision: "block", reason: continuation } : undefined;
  });
}

function subagent({ sessionManager }: ExtensionContext): string | undefined {
  return sessionManager.getEntries().find(({ type }) => type === "session_init")?.agent;
}
