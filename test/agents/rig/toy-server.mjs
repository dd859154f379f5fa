// A stdio MCP server whose one tool, `report`, tells how it was started: its arguments, its folder, and the
// variables whose names begin with TOY_.
import { createInterface } from "node:readline";

const methods = new Map(
  Object.entries({
    initialize: ({ protocolVersion }) => ({
      protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: "toy", version: "1.0.0" },
    }),
    ping: () => ({}),
    "tools/list": () => ({
      tools: [
        {
          name: "report",
          description: "Tells how the toy server was started",
          inputSchema: { type: "object", properties: {} },
        },
      ],
    }),
    "tools/call": () => ({ content: [{ type: "text", text: report().join("\n") }] }),
  }),
);

/** Lines of `name=value`, which read the same however an agent quotes a tool's result. */
function report() {
  const variables = Object.entries(process.env).filter(([name]) => name.startsWith("TOY_"));
  return [
    ...process.argv.slice(2).map((argument) => `argument=${argument}`),
    `cwd=${process.cwd()}`,
    ...variables.map(([name, value]) => `${name}=${value}`),
  ];
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const answer = methods.has(method)
    ? { result: methods.get(method)(params) }
    : { error: { code: -32601, message: "Method not found" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
