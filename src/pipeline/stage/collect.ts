// Removes what no launch can use any more. The caller holds the project's lock.
import { dirname, join } from "node:path";
import { sweepDrafts } from "../../base/drafts.ts";
import { removeTree, unpublishDirectory } from "../../base/files.ts";
import { leasedGenerations, sweepLeases } from "../launch/leases.ts";
import { retire, treesOf } from "./apply.ts";
import { removeLinkTo } from "./outer-link.ts";
import type { StagingPaths } from "./paths.ts";
import { type GenerationFacts, listFolders, readFolderRecord, recordFile } from "./records.ts";

export type Wanted = (name: string, facts: GenerationFacts) => boolean;

/** Removes the generations that `isWanted` refuses and no agent is running on, and the trees that only they used. */
export function collectStaging(layout: StagingPaths, isWanted: Wanted): void {
  for (const dir of findUnused(layout, isWanted, (unwanted) => retire(layout, unwanted))) {
    const link = readFolderRecord(layout, dir)?.generation?.launch.link;
    if (link) removeLinkTo(link, dir);
    removeFolder(layout, dir);
  }
  for (const dir of [layout.generations, layout.trees, layout.records, layout.scratch, dirname(layout.scratch)])
    sweepDrafts(dir);
  sweepLeases(layout.leases);
}

/** The folders that `collectStaging` would remove. */
export function findUnused(
  layout: StagingPaths,
  isWanted: Wanted,
  leasedOf = (_unwanted: string[]) => leasedGenerations(layout.leases),
): string[] {
  const all = listFolders(layout.generations);
  const unwanted = all.filter((name) => {
    const facts = readFolderRecord(layout, name)?.generation;
    return !facts || !isWanted(name, facts);
  });
  const leased = leasedOf(unwanted);
  const unused = unwanted.filter((name) => !leased.has(name));
  const usedTrees = treesOf(
    layout,
    all.filter((name) => !unused.includes(name)),
  );
  return [
    ...unused.map((name) => join(layout.generations, name)),
    ...listFolders(layout.trees).flatMap((name) => (usedTrees.has(name) ? [] : [join(layout.trees, name)])),
  ];
}

function removeFolder(layout: StagingPaths, dir: string): void {
  removeTree(recordFile(layout, dir));
  unpublishDirectory(dir);
}
