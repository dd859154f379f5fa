import { eventStream, textOf } from "./wire.ts";

/** Tools and calls may have a `namespace` here. A call whose `input` is a string goes to a free-form tool. */
export const openaiResponses = {
  accepts: (path) => path.endsWith("/responses"),

  read({ instructions, input, tools = [] }) {
    const from = (...roles) => input.filter((item) => roles.includes(item.role)).map(({ content }) => content);
    return {
      system: textOf([instructions, from("system", "developer")]),
      user: textOf(from("user")),
      tools: tools.flatMap((tool) =>
        tool.type === "namespace" ? tool.tools.map((inner) => readTool(inner, tool.name)) : [readTool(tool)],
      ),
      toolResults: input.filter((item) => item.type?.endsWith("_call_output")).map(({ output }) => textOf(output)),
    };
  },

  write(reply, { id }) {
    const item = { id: `item_${id}`, ...outputItem(reply, `call_${id}`) };
    const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
    return eventStream([
      { type: "response.created", response: { id: `resp_${id}` } },
      { type: "response.output_item.done", output_index: 0, item },
      { type: "response.completed", response: { id: `resp_${id}`, output: [item], usage } },
    ]);
  },
};

function readTool({ type, name = type, description = "", parameters }, namespace) {
  return { name, namespace, description, schema: parameters };
}

function outputItem(reply, call_id) {
  if (typeof reply === "string") {
    return { type: "message", role: "assistant", content: [{ type: "output_text", text: reply }] };
  }
  const { name, namespace, input } = reply;
  return typeof input === "string"
    ? { type: "custom_tool_call", call_id, name, namespace, input }
    : { type: "function_call", call_id, name, namespace, arguments: JSON.stringify(input) };
}
