// The things that need approval, each with a digest of all that the approval is bound to.

import { realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { ifExists } from "../../base/files.ts";
import { sha256 } from "../../base/hash.ts";
import { OVERLAY } from "../../model/manifest/selectors.ts";
import type { Item } from "../../model/package/items.ts";
import type { Part } from "../../model/package/parts.ts";
import type { Scope } from "../../model/scope.ts";
import type { ReadPackage } from "../../pipeline/stage/contents.ts";
import { manifestLayer } from "../../pipeline/stage/layers.ts";
import { shellLinesInCheckout } from "./checkout-skills.ts";
import { powersOf } from "./powers.ts";
import { serverSubject } from "./server-subject.ts";
import type { ApprovalInputs, Subject } from "./subject.ts";

/** A package with the items that are in question: all of them, or those of one mode. */
export type PackageInQuestion = ReadPackage & { items: Item[]; parts: Part[] };

export function findSubjects(
  inputs: ApprovalInputs,
  packages: PackageInQuestion[],
  manifestServers: Iterable<string>,
): Subject[] {
  const wanted = new Set(manifestServers);
  const declared = manifestLayer(inputs).servers.flatMap((server) =>
    wanted.has(server.name) && !server.isDisabled ? serverSubject(inputs, server) : [],
  );
  return [...packages.flatMap((offered) => packageSubjects(inputs, offered)), ...declared];
}

function packageSubjects(
  inputs: ApprovalInputs,
  { scope, module, agent, source, content, items, parts, include }: PackageInQuestion,
): Subject[] {
  const folder = folderOf(inputs, scope, module);
  const servers = items.filter((item) => item.kind === "mcp");
  // The approval holds in every mode, so it shows what this one leaves out too.
  const declared = [...content.items, ...content.parts].flatMap(powersOf);
  const inCheckout =
    scope === "overlay" && !agent && !inputs.skipsCheckoutSkills ? shellLinesInCheckout(source, declared) : [];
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
    { digest, scope, origin: module, lines, folder, stamps: [] },
    ...servers.map((server) => ({ ...serverSubject(inputs, server), folder })),
  ];
}

export function folderOf(
  { project, manifest }: Pick<ApprovalInputs, "project" | "manifest">,
  scope: Scope,
  module: string,
): string | undefined {
  if (scope === "overlay") return join(project.workspace, OVERLAY);
  const source = manifest.dependencies.find((dependency) => dependency.module === module)?.source;
  return source?.type === "path" ? ifExists(() => realpathSync.native(resolve(project.root, source.dir))) : undefined;
}
