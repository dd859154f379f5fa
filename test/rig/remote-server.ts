import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const TOOL = {
  name: "report",
  description: "Tells that the remote server answers",
  inputSchema: { type: "object", properties: {} },
};

/** An MCP server on loopback HTTP with one tool, `report`. `calls` has the headers of each call of it. */
export async function startRemoteServer() {
  const calls = [];
  const server = createServer(async (request, response) => {
    if (request.method !== "POST" || request.url !== "/mcp")
      return response.writeHead(request.url === "/mcp" ? 405 : 404).end();
    const { id, method, params } = JSON.parse(await text(request));
    if (id === undefined) return response.writeHead(202).end();
    if (method === "tools/call") calls.push(request.headers);
    const result = {
      initialize: {
        protocolVersion: params?.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: "web", version: "1.0.0" },
      },
      ping: {},
      "tools/list": { tools: [TOOL] },
      "tools/call": { content: [{ type: "text", text: "The remote server answers." }] },
    }[method];
    const answer = result ? { result } : { error: { code: -32601, message: "Method not found" } };
    response
      .writeHead(200, { "content-type": "application/json" })
      .end(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}/mcp`,
    calls,
    close: () => server.close().closeAllConnections(),
  };
}
