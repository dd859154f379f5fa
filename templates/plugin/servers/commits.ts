import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";
import plugin from "../.claude-plugin/plugin.json" with { type: "json" };

const MAX_LENGTH = 72;

const server = new McpServer({ name: plugin.name, version: plugin.version });

server.registerTool(
  "check_subject",
  {
    description: "Checks the first line of a commit message",
    inputSchema: { subject: z.string() },
    annotations: { readOnlyHint: true },
  },
  ({ subject }) => ({ content: [{ type: "text", text: verdictOn(subject) }] }),
);

// Standard output carries the protocol, so log with console.error.
await server.connect(new StdioServerTransport());

function verdictOn(subject: string): string {
  if (subject.length > MAX_LENGTH) return `Shorten it to ${MAX_LENGTH} characters. It has ${subject.length}.`;
  if (subject.endsWith(".")) return "Drop the full stop.";
  return "The subject is fine.";
}
