// Tells from a server's definition where its code comes from. Each kind is a module in kinds/, and this is their table.
import type { ServerDefinition } from "../../model/package/items.ts";
import { type CommandLauncher, command } from "./kinds/command.ts";
import { type DockerLauncher, docker } from "./kinds/docker.ts";
import type { ServerKind } from "./kinds/kind.ts";
import { type NpmLauncher, npm } from "./kinds/npm.ts";
import { type PypiLauncher, pypi } from "./kinds/pypi.ts";
import { type RemoteLauncher, remote } from "./kinds/remote.ts";

export type Launcher = NpmLauncher | PypiLauncher | DockerLauncher | RemoteLauncher | CommandLauncher;

/** The first kind that can parse a server gets it. `command` takes any local server, so it stays last. */
const KINDS: { [L in Launcher as L["kind"]]: ServerKind<L> } = { npm, pypi, docker, remote, command };

/** Takes a launcher's `kind`, which is a record's `launcher`. */
export function serverKind(name: Launcher["kind"]): ServerKind<Launcher> {
  return KINDS[name];
}

export function parseLauncher(definition: ServerDefinition): Launcher {
  for (const kind of Object.values(KINDS)) {
    const launcher = kind.parse(definition);
    if (launcher) return launcher;
  }
  throw new Error("Every server is either remote or a command");
}
