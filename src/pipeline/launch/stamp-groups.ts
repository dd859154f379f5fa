// A launch checks thousands of paths that share long prefixes. From inside their folder, each is quicker to look up,
// and the record is a third of the size.
import { dirname, join, resolve, sep } from "node:path";
import { isCurrent, type Stamp } from "../../base/stamps.ts";

/** The paths start at the folder. */
export type StampGroup = [folder: string, stamps: Stamp[]];

/** Entering a folder costs about as much as this many lookups save. */
const WORTH_ENTERING = 4;

export function groupStamps(stamps: Iterable<Stamp>): StampGroup[] {
  const groups: StampGroup[] = [];
  for (const [given, signature] of stamps) {
    const path = resolve(given);
    const last = groups.at(-1);
    // A group that began high up would take in everything after it.
    const fits = last && path.startsWith(last[0]) && path.split(sep).length - last[0].split(sep).length < 4;
    const group: StampGroup = fits ? last : [join(dirname(path), sep), []];
    if (!fits) groups.push(group);
    group[1].push([path.slice(group[0].length), signature]);
  }
  return groups;
}

/** The first path whose stamp no longer holds. */
export function findStale(groups: StampGroup[]): string | undefined {
  const cwd = process.cwd();
  try {
    for (const [folder, stamps] of groups) {
      const prefix = stamps.length >= WORTH_ENTERING && enter(folder) ? "" : folder;
      const stale = stamps.find(([path, signature]) => !isCurrent([prefix + path, signature]));
      if (stale) return folder + stale[0];
    }
    return undefined;
  } finally {
    process.chdir(cwd);
  }
}

function enter(folder: string): boolean {
  try {
    process.chdir(folder);
    return true;
  } catch {
    return false;
  }
}
