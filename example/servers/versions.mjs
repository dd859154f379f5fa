// An MCP server with one tool and no dependencies: JSON-RPC on stdio, one message a line.
import { createInterface } from "node:readline";

const PARTS = ["major", "minor", "patch"];
const TOOL = {
  name: "next_version",
  description: "Gives the version number that follows a release",
  inputSchema: {
    type: "object",
    properties: { version: { type: "string" }, part: { type: "string", enum: PARTS } },
    required: ["version", "part"],
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer(method, params) }));
}

function answer(method, params) {
  switch (method) {
    case "initialize": {
      const serverInfo = { name: "versions", version: "1.0.0" };
      return { result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo } };
    }
    case "ping":
      return { result: {} };
    case "tools/list":
      return { result: { tools: [TOOL] } };
    case "tools/call":
      return { result: nextVersion(params.arguments ?? {}) };
    default:
      return { error: { code: -32601, message: "Method not found" } };
  }
}

function nextVersion({ version, part }) {
  const numbers = /^v?(\d+)\.(\d+)\.(\d+)$/.exec(version)?.slice(1).map(Number);
  const index = PARTS.indexOf(part);
  if (!numbers || index < 0) {
    return { isError: true, content: [{ type: "text", text: "Give a version like 1.4.2, and major, minor or patch" }] };
  }
  const next = [...numbers.slice(0, index), numbers[index] + 1, 0, 0].slice(0, 3);
  return { content: [{ type: "text", text: next.join(".") }] };
}
