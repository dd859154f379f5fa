import type { Command } from "commander";

/** The closing block of a command's help. Pass it to `addHelpText("after", …)`. */
export function examples(...lines: string[]): string {
  return `\n${lines.length === 1 ? "Example" : "Examples"}:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}

const GROUPS = Object.entries({
  "Packages:": ["init", "add", "remove", "list", "outdated", "update", "lock", "sync", "mcp", "mode", "migrate"],
  "Checks:": ["status", "trust", "audit", "sbom", "preflight", "probe", "config", "support"],
  "Other places:": ["eject", "env", "worktree"],
  "Browser:": ["gateway", "service"],
  "Plugins:": ["new", "build", "validate", "hooks", "install", "uninstall"],
});

/** Puts the commands under headings. One that has no heading, here or of its own, goes last. */
export function groupCommands(program: Command): void {
  const order = GROUPS.flatMap(([, names]) => names);
  for (const command of program.commands) {
    const heading = GROUPS.find(([, names]) => names.includes(command.name()))?.[0];
    command.helpGroup(heading ?? (command.helpGroup() || "More:"));
  }
  const rank = (command: Command) =>
    order.includes(command.name())
      ? order.indexOf(command.name())
      : order.length + Number(command.helpGroup() === "More:");
  (program.commands as Command[]).sort((a, b) => rank(a) - rank(b));
  program.commandsGroup("More:").helpCommand(true);
}
