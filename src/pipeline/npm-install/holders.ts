// Notes which package a tree was installed for. pack.lock does not say, and `gc` has to know without reading packages.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { listIfExists, removeTree, writeFileAtomic } from "../../base/files.ts";
import { sha256 } from "../../base/hash.ts";
import type { Place } from "./spec.ts";

/** A note is an empty file named `<tree>@<package>`. */
export function noteHolder({ root, name }: Place, contentHash: string): void {
  const note = join(root, "holders", `${name}@${idOf(contentHash)}`);
  if (!existsSync(note)) writeFileAtomic(note, "");
}

/** The names of the trees that were installed for these packages. Unless `dryRun`, all other notes are removed. */
export function treesHeldBy(root: string, contentHashes: string[], { dryRun }: { dryRun: boolean }): string[] {
  const ids = new Set(contentHashes.map(idOf));
  return listIfExists(join(root, "holders")).flatMap(({ name }) => {
    const [, tree, id = ""] = /^(\w[\w-]*)@(\w+)$/.exec(name) ?? [];
    if (tree && ids.has(id)) return tree;
    if (tree && !dryRun) removeTree(join(root, "holders", name));
    return [];
  });
}

function idOf(contentHash: string): string {
  return sha256(contentHash).slice(0, 32);
}
