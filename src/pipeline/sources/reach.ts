import { posix } from "node:path";
import { isCovered, isRelative, type Listing, parentOf } from "./listing.ts";

/** Some files and folders of a commit, with all that their links lead to. It may hold more than is read in the end. */
export interface Reach {
  paths: string[];
  /** Whether `path` is one of them, in one, or on the way to one. */
  touches(path: string): boolean;
}

/** No longer chain of links is followed when a tree is built. */
const MAX_ROUNDS = 64;

export function reachOf({ entries }: Listing, start: string[]): Reach {
  const paths = new Set<string>();
  const above = new Set<string>();
  const touches = (path: string) => above.has(path) || isCovered(paths, path);
  function add(path: string): void {
    paths.add(path);
    for (let folder = parentOf(path); folder !== ""; folder = parentOf(folder)) above.add(folder);
  }

  for (const path of start) add(path);
  const links = new Set([...entries.values()].filter((entry) => entry.type === "link"));
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const reached = [...links].filter(({ path }) => touches(path));
    if (reached.length === 0) break;
    for (const link of reached) {
      links.delete(link);
      const target = posix.join(parentOf(link.path), link.target).replace(/\/$/, "");
      // A folder that holds the link is never copied.
      const holdsLink = target === "." || link.path.startsWith(`${target}/`);
      if (isRelative(link.target) && !holdsLink && !/^\.\.(\/|$)/.test(target)) add(target);
    }
  }
  return { paths: [...paths], touches };
}
