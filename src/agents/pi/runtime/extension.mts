// Runs inside pi, and brings it everything that the file beside it lists.

import { messageOf } from "../../../base/errors.ts";
import { readStagedJson } from "../../../base/staged-json.ts";
import { asString } from "../../../base/values.ts";
import { BUNDLE } from "../../../model/agent/agent.ts";
import { isSuperseded } from "../../../runtime/hooks/ejected.ts";
import type { ExtensionApi, SharedEvents, ToolEvent } from "../../../runtime/hooks/extension-api.ts";
import { connectHooks, hiddenMessage } from "../../../runtime/hooks/extension-hooks.ts";
import { CONFIG_FILE, type Config } from "../config.ts";
import { delegateTool, type Parent, SUBAGENT_FLAG } from "../delegate.ts";
import { decode, encode } from "../tools.ts";

interface Events extends SharedEvents {
  resources_discover: unknown;
  session_start: { reason: string };
  input: { text: string; source: string };
  before_agent_start: { systemPromptOptions: { sections: Record<string, string> } };
  tool_call: ToolEvent;
  agent_before_settle: { entries: unknown[]; outcome: string };
}

interface Pi extends ExtensionApi<Events> {
  registerFlag(name: string, options: { type: "string"; description: string }): void;
  getFlag(name: string): unknown;
  registerMcpServer(name: string, entry: object): void;
  registerTool(tool: object): void;
  getActiveTools(): string[];
}

const readConfig = () => readStagedJson<Config>(new URL(CONFIG_FILE, import.meta.url));

/** Starts a package's own extension in an ejected project. */
export async function startUnlessLaunched(pi: Pi, load: () => Promise<{ default(pi: Pi): unknown }>): Promise<void> {
  if (!isSuperseded(readConfig().hooks, process.env)) await (await load()).default(pi);
}

export default function agentpack(pi: Pi): void {
  const config = readConfig();
  if (isSuperseded(config.hooks, process.env)) return;
  const warn = (message: string) => console.error(`${BUNDLE}: ${message}`);
  pi.registerFlag(SUBAGENT_FLAG, { type: "string", description: "Act as this subagent" });
  const subagent = () => asString(pi.getFlag(SUBAGENT_FLAG));
  const hooks = connectHooks(pi, config.hooks, process.env, { decode, encode, subagent, warn });

  for (const [name, entry] of config.servers) {
    try {
      pi.registerMcpServer(name, entry);
    } catch (error) {
      // One refused server must not take the hooks with it.
      warn(`pi refused the server ${name}: ${messageOf(error)}`);
    }
  }

  pi.on("resources_discover", () => config.resources);
  pi.on("session_start", ({ reason }, ctx) => {
    // Flags have no value yet while an extension loads.
    if (config.subagents.length > 0 && !subagent()) pi.registerTool(delegateTool(config.subagents, thisProcess(pi)));
    return hooks.start(ctx, reason);
  });
  pi.on("input", async ({ text, source }, ctx) => ({
    action: source === "extension" || (await hooks.admitsPrompt(ctx, text)) ? "continue" : "handled",
  }));
  pi.on("before_agent_start", ({ systemPromptOptions: { sections } }) => {
    const role = config.subagents.find(({ name }) => name === subagent());
    if (config.rules) sections.project_rules = config.rules;
    if (role) sections.your_role = role.instructions;
    return hooks.heldContext();
  });
  pi.on("tool_call", async (event, ctx) => {
    const ruling = await hooks.beforeTool(event, ctx);
    if (!ruling || "block" in ruling) return ruling;
    // pi takes a new input only in the old object.
    for (const key of Object.keys(event.input)) delete event.input[key];
    Object.assign(event.input, ruling.input);
    return undefined;
  });
  pi.on("agent_before_settle", async ({ entries, outcome }, ctx) => {
    const reason = outcome === "completed" && (await hooks.beforeStop(ctx));
    if (!reason) return undefined;
    return { entries: [...entries, { type: "custom_message", ...hiddenMessage(reason) }], continue: true };
  });
}

function thisProcess(pi: Pi): Parent {
  const [, script = "", ...args] = process.argv;
  // A compiled pi names a script inside itself.
  const isCompiled = /\$bunfs|~BUN/.test(script);
  return {
    command: isCompiled ? [process.execPath] : [process.execPath, script],
    args,
    activeTools: () => pi.getActiveTools(),
  };
}
