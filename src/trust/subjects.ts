// The things that need approval, each with a digest of all that the approval is bound to.

import { realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { ifExists } from "../base/files.ts";
import { sha256 } from "../base/hash.ts";
import type { Stamp } from "../base/stamps.ts";
import type { Item } from "../model/items.ts";
import type { Lock } from "../model/lockfile.ts";
import type { Manifest } from "../model/manifest.ts";
import type { Part } from "../model/parts.ts";
import { MANIFEST_FILE, type Project } from "../model/project.ts";
import { OVERLAY } from "../model/selectors.ts";
import type { ReadPackage } from "../stage/contents.ts";
import { shellLinesInCheckout } from "./checkout-skills.ts";
import { powersOf } from "./powers.ts";
import { serverSubject } from "./server-subject.ts";

export interface Subject {
  digest: string;
  /** The package, `.agents` or the manifest that brings it. */
  origin: string;
  /** Set for a server. */
  server?: string;
  /** What would run. */
  lines: string[];
  /** The real path of the local folder that it comes from, which the user may trust through later changes. */
  folder?: string;
  /** The digest under which version 0.1 approved the same code. It holds only for the project that it was given in. */
  formerDigest?: string;
  /** Of files that the digest covers and that a launch would not otherwise watch. */
  stamps: Stamp[];
}

export interface Holdings {
  /** Where an agent would be started. */
  cwd: string;
  /** None of the agents in question runs shell lines of the skills in the checkout. */
  skipsCheckoutSkills?: boolean;
  project: Project;
  manifest: Manifest;
  lock: Lock;
}

/** A package with the items that are in question: all of them, or those of one mode. */
export type Offered = ReadPackage & { items: Item[]; parts: Part[] };

export function findSubjects(holdings: Holdings, packages: Offered[], manifestServers: Iterable<string>): Subject[] {
  const declared = [...manifestServers].flatMap((name) => {
    const server = holdings.manifest.servers.get(name);
    return server && !server.disabled
      ? [serverSubject(holdings, { name, package: MANIFEST_FILE, definition: server.definition })]
      : [];
  });
  return [...packages.flatMap((offered) => packageSubjects(holdings, offered)), ...declared];
}

function packageSubjects(
  holdings: Holdings,
  { module, agent, source, content, items, parts, include }: Offered,
): Subject[] {
  const folder = folderOf(holdings, module);
  const servers = items.filter((item) => item.kind === "mcp");
  // The approval holds in every mode, so it shows what this one leaves out too.
  const declared = [...content.items, ...content.parts].flatMap(powersOf);
  const inCheckout =
    module === OVERLAY && !agent && !holdings.skipsCheckoutSkills ? shellLinesInCheckout(source, declared) : [];
  if (servers.length + inCheckout.length + [...items, ...parts].flatMap(powersOf).length === 0) return [];
  const lines = [...declared, ...inCheckout];
  // The module and `include` count, since they decide which items are delivered, and whose data they get.
  const bound = ["package", module, agent, source.contentHash, ...(include ? [include] : [])];
  // Version 0.1 did not show these, so what was approved there does not cover them.
  const laterPowers = [
    ...content.parts.filter(({ kind }) => kind !== "extension"),
    ...content.items.filter(({ kind }) => kind === "mcp"),
  ].flatMap(powersOf);
  const digest = sha256(JSON.stringify(laterPowers.length > 0 ? [...bound, "parts"] : bound));
  return [
    { digest, origin: module, lines, folder, stamps: [] },
    ...servers.map((server) => ({ ...serverSubject(holdings, server), folder })),
  ];
}

export function folderOf(
  { project, manifest }: Pick<Holdings, "project" | "manifest">,
  module: string,
): string | undefined {
  if (module === OVERLAY) return join(project.workspace, OVERLAY);
  const source = manifest.dependencies.find((dependency) => dependency.module === module)?.source;
  return source?.type === "path" ? ifExists(() => realpathSync.native(resolve(project.root, source.dir))) : undefined;
}
