import { describeDelegation } from "../../../model/agent/delegation.ts";
import { type Amp, textOf } from "./api.ts";
import { SUBAGENT_MODE, type SubagentEntry } from "./config.ts";
import { DELEGATE } from "./tools.ts";

const PATIENCE_MS = 60 * 60_000;

/** `roles` learns which subagent each new thread is, before that thread does anything. */
export function offerSubagents(amp: Amp, subagents: SubagentEntry[], roles: Map<string, string>): void {
  const { description, schema } = describeDelegation(subagents);
  amp.registerTool({
    name: DELEGATE,
    description,
    inputSchema: schema,
    async execute({ agent, task }, ctx) {
      const subagent = subagents.find(({ name }) => name === agent);
      if (!subagent) throw new Error(`There is no subagent ${agent}.`);
      const { name, instructions, tools = { exclude: [DELEGATE] } } = subagent;
      const thread = await amp
        .createAgent({ extends: SUBAGENT_MODE, instructions, tools })
        .createThread({ parentThreadID: ctx.thread.id });
      roles.set(thread.id, name);
      try {
        const [answer] = await Promise.all([
          thread.waitForResponse({ timeoutMs: PATIENCE_MS }),
          thread.appendUserMessage({ type: "user-message", content: String(task) }),
        ]);
        return textOf(answer) || "It gave no answer.";
      } catch (error) {
        // It would go on working with nobody to answer to.
        await thread.cancel();
        throw error;
      }
    },
  });
}
