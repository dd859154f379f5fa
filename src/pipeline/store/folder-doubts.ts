// Why a folder may read differently here than in other clones, though nobody changed it.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isLfsPointer } from "../../model/package/lfs-pointer.ts";
import type { DirectoryContent } from "../sources/directory.ts";
import type { WorkingTree } from "../sources/working-tree.ts";
import { listPaths } from "./messages.ts";

interface Reading {
  module: string;
  dir: string;
  content: DirectoryContent;
  workingTree: WorkingTree;
  isLocked: boolean;
  /** Nothing tells which files are executable. */
  lacksBits: boolean;
  /** As the lock has, so that only execute bits can differ. */
  hasSameBytes: boolean;
}

/** Warnings for a folder that is about to change the lock. */
export function doubtsAbout(reading: Reading): string[] {
  const { module, dir, content, workingTree, isLocked } = reading;
  const { emptySubmodules } = workingTree;
  const pointers = content.files
    .filter(({ source }) => isLfsPointer(source.size, () => readFileSync(join(dir, source.path))))
    .map(({ path }) => path);
  const doubts = [
    emptySubmodules.length > 0 &&
      `lacks submodules that are not checked out (${listPaths(emptySubmodules)}). Run \`git submodule update --init --recursive\`, then \`agentpack lock\``,
    pointers.length > 0 &&
      `has only the pointers of Git LFS files (${listPaths(pointers)}). Run \`git lfs pull\`, then \`agentpack lock\``,
    isLocked && doubtWithoutGit(reading),
  ];
  return doubts.flatMap((doubt) => (doubt ? `\`${module}\` ${doubt}` : []));
}

function doubtWithoutGit({ workingTree: { failure }, lacksBits, hasSameBytes }: Reading): string | undefined {
  const mayDiffer = "may differ from pack.lock only in";
  if (failure === "failed")
    return `${mayDiffer} line ends or execute bits, as Git cannot read its checkout. Check \`git status\` there`;
  if (!lacksBits) return undefined;
  if (failure === "missing") return `${mayDiffer} line ends or execute bits, as \`git\` is not on PATH. Install Git`;
  return hasSameBytes
    ? `${mayDiffer} execute bits, which Windows lacks. Commit the folder to Git, or let \`agentpack lock\` record it without them`
    : undefined;
}
