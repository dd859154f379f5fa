import { basename, dirname, join } from "node:path";
import { draftOwner, listIfExists, removeTree } from "./files.ts";
import { isRunning } from "./processes.ts";
import { groupBy } from "./values.ts";

/** Removes what killed processes left half done. */
export function sweepDrafts(dir: string, isOurs = (_name: string) => true): void {
  for (const { name } of listIfExists(dir)) {
    const owner = draftOwner(name);
    if (owner !== undefined && isOurs(name) && !isRunning(owner)) removeTree(join(dir, name));
  }
}

/** The same for the drafts of these files, in folders that are not ours. Says whether it met any. */
export function sweepDraftsOf(files: string[]): boolean {
  let hasMet = false;
  for (const [dir, own] of groupBy(files, (file) => dirname(file))) {
    sweepDrafts(dir, (name) => {
      const isOurs = own.some((file) => name.startsWith(`.${basename(file)}.`));
      hasMet ||= isOurs;
      return isOurs;
    });
  }
  return hasMet;
}
