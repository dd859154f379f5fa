import { existsSync } from "node:fs";
import { fitToDisk } from "./copied-links.ts";
import { type Drift, findDrift } from "./folder.ts";
import { filesOfGeneration, type Generation, type Stage } from "./generation.ts";
import { readFolderRecord } from "./records.ts";
import { filesOfPackage } from "./selection.ts";

export interface StagingState {
  /** The folders that the inputs call for and that were never staged. */
  unstaged: string[];
  drift: Drift[];
}

/** Compares every staged byte with the plan. It changes nothing. */
export function inspectStaging({ layout, inventory }: Stage, generations: Generation[]): StagingState {
  const folders = [
    ...inventory.packages.map((staged) => ({ dir: staged.tree.dir, files: () => filesOfPackage(staged) })),
    ...generations.map((generation) => ({ dir: generation.dir, files: () => filesOfGeneration(generation) })),
  ];
  const wasStaged = ({ dir }: { dir: string }) => existsSync(dir) || readFolderRecord(layout, dir) !== undefined;
  return {
    unstaged: folders.filter((folder) => !wasStaged(folder)).map(({ dir }) => dir),
    drift: folders.filter(wasStaged).flatMap(({ dir, files }) => findDrift(dir, fitToDisk(dir, files()).files)),
  };
}
