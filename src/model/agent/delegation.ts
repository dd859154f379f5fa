/** What the model is told of the tool that we add where an agent has no subagents of its own. */
export function describeDelegation(subagents: { name: string; description: string }[]) {
  const offers = subagents.map(({ name, description }) => `- ${name}: ${description}`);
  return {
    description: `Hand a task to a subagent and get its final answer. The subagents are:\n${offers.join("\n")}`,
    schema: {
      type: "object",
      properties: {
        agent: { type: "string", enum: subagents.map(({ name }) => name) },
        task: { type: "string", description: "All that it needs to know. It does not see this conversation." },
      },
      required: ["agent", "task"],
    },
  };
}
