import { join, posix } from "node:path";
import { compareUtf8 } from "../../base/text.ts";
import { groupBy } from "../../base/values.ts";
import type { PlanBuilder } from "../../model/agent/plan.ts";
import type { FileEntry, Tree } from "../../model/package/tree.ts";

/**
 * Plans real copies of the file or folder `from` of a tree, with its links followed, at `to` in the generation.
 * What is planned there already stays.
 */
export function copyFiles(
  builder: PlanBuilder,
  tree: Tree,
  from: string,
  to: string,
  keep = (_file: string) => true,
): void {
  for (const { path, entry } of followedFiles(tree, from)) {
    const place = posix.join(to, path);
    if (keep(path) && !builder.has(place)) builder.copy(place, join(tree.dir, entry.path), entry.executable);
  }
}

/** The files at or below `from`, with links followed. `path` starts at `from`. */
export function followedFiles(tree: Tree, from: string, seen: string[] = []): { path: string; entry: FileEntry }[] {
  return entriesAt(tree, from).flatMap((entry) => {
    const path = from === "" ? entry.path : entry.path.slice(from.length + 1);
    if (entry.type === "file") return [{ path, entry }];
    const target = posix.join(posix.dirname(entry.path), entry.target).replace(/\/$|^\.\/?$/, "");
    const leadsBack = target === "" || `${entry.path}/`.startsWith(`${target}/`) || seen.includes(target);
    const behind = leadsBack ? [] : followedFiles(tree, target, [...seen, target]);
    return behind.map((file) => ({ ...file, path: [path, file.path].filter(Boolean).join("/") }));
  });
}

export function entriesAt({ entries }: Tree, path: string): Tree["entries"] {
  if (path === "") return entries;
  const itself = entries[firstFrom(entries, path)];
  // `0` is the character after `/`.
  return itself?.path === path
    ? [itself]
    : entries.slice(firstFrom(entries, `${path}/`), firstFrom(entries, `${path}0`));
}

function firstFrom(sorted: Tree["entries"], path: string): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (compareUtf8(sorted[middle]?.path ?? "", path) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Links each file's outermost folder that holds nothing of ours. */
export function linkAround(builder: PlanBuilder, files: string[], source: string, home: string): void {
  for (const [name, below] of groupBy(files, (file) => file.replace(/\/.*/s, ""))) {
    const inner = below.flatMap((file) => (file === name ? [] : file.slice(name.length + 1)));
    const place = posix.join(home, name);
    if (builder.has(place)) linkAround(builder, inner, join(source, name), place);
    else builder.link(place, join(source, name));
  }
}
