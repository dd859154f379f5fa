// A program that is already on the machine.
import { hideSecretsInText } from "../../../model/secrets/secrets.ts";
import type { ServerKind } from "./kind.ts";

export interface CommandLauncher {
  kind: "command";
  command: string;
}

export const command: ServerKind<CommandLauncher> = {
  parse: (definition) =>
    definition.transport === "stdio" ? { kind: "command", command: definition.command } : undefined,
  describe: (launcher) => ({
    status: "unpinnable",
    command: hideSecretsInText(launcher.command),
    reason: "it starts a program that no registry provides",
  }),
  sbom: { type: "application" },
};
