import { join } from "node:path";
import type { Installer } from "../../model/agent/installer.ts";

export const localPlugin = (userDir: string, name: string) => join(userDir, ".cursor", "plugins", "local", name);

export const cursorInstaller: Installer = {
  targets: ["cursor", "portable"],
  scopes: ["user"],
  route: {
    kind: "copy",
    destination: (name, { userDir }) => localPlugin(userDir, name),
    standalone: "cursor-install.mjs",
  },
  afterwards: "Reload Cursor to use it.",
  fallsBackTo: { hooks: ["hooks/hooks.json"], mcpServers: [".mcp.json", "mcp.json"] },
};
