// Removes what no launch can use any more. The caller holds the project's lock.
import { readlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { hasCode } from "../base/errors.ts";
import { draftOwner, listIfExists, removeTree, unpublishDirectory } from "../base/files.ts";
import { isRunning } from "../base/processes.ts";
import { sweepLeases } from "../launch/leases.ts";
import { retire, treesOf } from "./apply.ts";
import type { Layout } from "./layout.ts";
import { type GenerationFacts, listFolders, readFolderRecord, recordFile } from "./records.ts";

/** Removes the generations that `isWanted` refuses and no agent is running on, and the trees that only they used. */
export function collectStaging(layout: Layout, isWanted: (name: string, facts: GenerationFacts) => boolean): void {
  const generations = new Map(
    listFolders(layout.generations).map((name) => [name, readFolderRecord(layout, name)?.generation]),
  );
  const unwanted = [...generations].flatMap(([name, facts]) => (facts && isWanted(name, facts) ? [] : [name]));
  const leased = retire(layout, unwanted);
  for (const name of unwanted.filter((name) => !leased.has(name))) {
    const link = generations.get(name)?.launch.link;
    if (link && pointsAt(link, name)) removeTree(link);
    removeFolder(layout, join(layout.generations, name));
    generations.delete(name);
  }

  const used = treesOf(layout, generations.keys());
  for (const name of listFolders(layout.trees)) if (!used.has(name)) removeFolder(layout, join(layout.trees, name));
  for (const dir of [layout.generations, layout.trees, layout.records, layout.scratch]) sweepDrafts(dir);
  sweepLeases(layout.leases);
}

/** Removes what killed processes left half done. */
export function sweepDrafts(dir: string): void {
  for (const { name } of listIfExists(dir)) {
    const owner = draftOwner(name);
    if (owner !== undefined && !isRunning(owner)) removeTree(join(dir, name));
  }
}

function removeFolder(layout: Layout, dir: string): void {
  removeTree(recordFile(layout, dir));
  unpublishDirectory(dir);
}

function pointsAt(link: string, generation: string): boolean {
  try {
    return basename(readlinkSync(link)) === generation;
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR", "EINVAL")) return false;
    throw error;
  }
}
