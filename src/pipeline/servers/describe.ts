// What a server's record says without asking anyone.

import type { LockedServer } from "../../model/lock/schema.ts";
import { definitionHash } from "../../model/lock/server-record.ts";
import type { ServerDefinition } from "../../model/package/items.ts";
import type { Pinner } from "./kinds/kind.ts";
import { parseLauncher, serverKind } from "./launcher.ts";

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

export function describeRecord({ name, source, definition }: MergedServer): LockedServer {
  const launcher = parseLauncher(definition);
  return {
    name,
    source,
    launcher: launcher.kind,
    definition: definitionHash(definition),
    ...serverKind(launcher.kind).describe(launcher, definition),
  };
}

/** How to pin the server, if its registry can be asked for a pin. */
export function pinnable(definition: ServerDefinition): Pinner | undefined {
  const launcher = parseLauncher(definition);
  return serverKind(launcher.kind).pinner?.(launcher, definition);
}
