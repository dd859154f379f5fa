// What a server's record says without asking anyone.
import type { Env } from "../../base/env.ts";
import type { LockedServer } from "../../model/lock/schema.ts";
import { definitionHash } from "../../model/lock/server-record.ts";
import type { ServerDefinition } from "../../model/package/items.ts";
import { hideSecretsInText } from "../../model/secrets/secrets.ts";
import { type Launcher, type NpmLauncher, parseLauncher } from "./launcher.ts";

/** A server that is left once the packages, the manifest and the overlay are merged. */
export interface MergedServer {
  /** The name of its record, which a clash may have changed. */
  name: string;
  /** The name that its source gives it. */
  declaredName: string;
  source: LockedServer["source"];
  /** The package, `.agents` or the manifest. */
  origin: string;
  definition: ServerDefinition;
  disabled: boolean;
}

/** What to ask a registry for. */
export interface Pinnable {
  name: string;
  spec: string;
  program: NpmLauncher["program"];
  env: Env;
}

export function describeRecord({ name, source, definition }: MergedServer): LockedServer {
  const launcher = parseLauncher(definition);
  return {
    name,
    source,
    launcher: launcher.kind,
    definition: definitionHash(definition),
    ...fieldsOf(launcher),
    ...("requested" in launcher && { requested: hideSecretsInText(launcher.requested) }),
    ...(launcher.kind === "npm" && { registry: namedRegistry(definition) }),
  };
}

export function pinnable(definition: ServerDefinition): Pinnable | undefined {
  const launcher = parseLauncher(definition);
  if (launcher.kind !== "npm" || definition.transport !== "stdio" || launcher.unpinned) return undefined;
  const { package: name, spec, program } = launcher;
  return name && spec ? { name, spec, program, env: definition.env } : undefined;
}

/** The address that the server's own `env` gives, without its login. A variable's value is the user's own affair. */
export function namedRegistry(definition: ServerDefinition): string | undefined {
  const env = definition.transport === "stdio" ? Object.entries(definition.env) : [];
  const address = env.findLast(([name, value]) => value && name.toLowerCase() === "npm_config_registry")?.[1];
  if (!address || address.includes("${") || !URL.canParse(address)) return undefined;
  const { origin, pathname } = new URL(address);
  return origin + pathname.replace(/\/+$/, "");
}

function fieldsOf(launcher: Launcher): Pick<LockedServer, "status"> & Partial<LockedServer> {
  switch (launcher.kind) {
    case "npm":
      return { status: "unpinned", package: launcher.package, reason: launcher.unpinned };
    case "pypi": {
      const { package: name, version } = launcher;
      return { status: "unpinned", package: name, version, reason: "Python packages are not pinned by content" };
    }
    case "docker":
      return launcher.digest
        ? { status: "pinned", package: launcher.package, integrity: launcher.digest }
        : { status: "unpinned", reason: "its image has no @sha256: digest" };
    case "remote":
      return { status: "unpinnable", host: launcher.host, reason: "its code runs on another machine" };
    case "command":
      return {
        status: "unpinnable",
        command: hideSecretsInText(launcher.command),
        reason: "it starts a program that no registry provides",
      };
  }
}
