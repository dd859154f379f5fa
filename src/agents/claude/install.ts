import type { Installer } from "../../model/installer.ts";

export const claudeInstaller: Installer = {
  targets: ["claude"],
  scopes: ["user", "project", "local"],
  route: {
    kind: "commands",
    install: ({ name, marketplace, scope }, root) => [
      ["plugin", "marketplace", "add", root, "--scope", scope],
      ["plugin", "install", `${name}@${marketplace}`, "--scope", scope],
    ],
    uninstall: ({ name, marketplace, scope }) => [
      ["plugin", "uninstall", `${name}@${marketplace}`, "--scope", scope],
      ["plugin", "marketplace", "remove", marketplace, "--scope", scope],
    ],
  },
  afterwards: "Start a new session to use it.",
  validator: { args: (file) => ["plugin", "validate", file], warns: /passed with warnings/i },
};
