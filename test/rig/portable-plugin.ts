import { json } from "./files.ts";

const schema = (name) => `https://agent-plugins.org/schemas/1.0.0/${name}.schema.json`;

/** A plugin in the Agent Plugins format. Its server `toy` names its script as only a start in the root can find it. */
export const portablePlugin = (script, fields) => ({
  "plugin.json": json({ $schema: schema("plugin"), name: "kit" }),
  "mcp.json": json({
    $schema: schema("mcp"),
    mcpServers: { toy: { type: "stdio", command: "node", args: ["server.mjs"], ...fields } },
  }),
  "server.mjs": script,
});
