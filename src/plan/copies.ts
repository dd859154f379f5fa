import { join, posix } from "node:path";
import type { Draft } from "../model/plan.ts";
import type { Tree } from "../model/tree.ts";

/**
 * Plans real copies of the file or folder `from` of a tree, with its links followed, at `to` in the generation.
 * What is planned there already stays.
 */
export function copyFiles(
  draft: Draft,
  tree: Tree,
  from: string,
  to: string,
  keep = (_file: string) => true,
  seen: string[] = [],
): void {
  for (const entry of entriesAt(tree, from)) {
    const inner = posix.relative(from, entry.path);
    const place = posix.join(to, inner);
    if (!keep(inner) || draft.has(place)) continue;
    if (entry.type === "file") draft.copy(place, join(tree.dir, entry.path), entry.executable);
    else if (!seen.includes(entry.path)) {
      const target = posix.join(posix.dirname(entry.path), entry.target).replace(/\/$|^\.\/?$/, "");
      const leadsBack = target === "" || `${entry.path}/`.startsWith(`${target}/`);
      if (!leadsBack) copyFiles(draft, tree, target, place, undefined, [...seen, entry.path]);
    }
  }
}

export function entriesAt(tree: Tree, path: string): Tree["entries"] {
  return tree.entries.filter((entry) => path === "" || entry.path === path || entry.path.startsWith(`${path}/`));
}
