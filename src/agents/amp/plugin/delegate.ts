import { type Amp, textOf } from "./api.ts";
import { SUBAGENT_MODE, type SubagentEntry } from "./config.ts";
import { DELEGATE } from "./tools.ts";

const PATIENCE_MS = 60 * 60_000;

/** `roles` learns which subagent each new thread is, before that thread does anything. */
export function offerSubagents(amp: Amp, subagents: SubagentEntry[], roles: Map<string, string>): void {
  const offers = subagents.map(({ name, description }) => `- ${name}: ${description}`);
  amp.registerTool({
    name: DELEGATE,
    description: `Hand a task to a subagent and get its final answer. The subagents are:\n${offers.join("\n")}`,
    inputSchema: {
      type: "object",
      properties: {
        agent: { type: "string", enum: subagents.map(({ name }) => name) },
        task: { type: "string", description: "All that it needs to know. It does not see this conversation." },
      },
      required: ["agent", "task"],
    },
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
