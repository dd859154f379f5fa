import { join } from "node:path";
import type { Installer } from "../../model/agent/installer.ts";

export const ampInstaller: Installer = {
  targets: ["amp"],
  scopes: ["user", "project"],
  route: {
    kind: "copy",
    folder: (name) => `.amp/plugins/${name}`,
    destination: (name, { scope, userDir, workspace, env }) =>
      scope === "project"
        ? join(workspace, ".amp", "plugins", name)
        : join(env.XDG_CONFIG_HOME || join(userDir, ".config"), "amp", "plugins", name),
  },
  afterwards: "Run `plugins: reload` in Amp to use it.",
};
