import { join } from "node:path";
import { draftOwner, listIfExists, removeTree } from "./files.ts";
import { isRunning } from "./processes.ts";

/** Removes what killed processes left half done. */
export function sweepDrafts(dir: string, isOurs = (_name: string) => true): void {
  for (const { name } of listIfExists(dir)) {
    const owner = draftOwner(name);
    if (owner !== undefined && isOurs(name) && !isRunning(owner)) removeTree(join(dir, name));
  }
}
