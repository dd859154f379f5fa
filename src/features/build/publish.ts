// Writes a root beside its place, and swaps it in.

import { chmodSync, existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { sweepDrafts } from "../../base/drafts.ts";
import { AgentpackError } from "../../base/errors.ts";
import { draftOwner, draftPath, ifExists, listIfExists, removeTree, renamePath } from "../../base/files.ts";
import { isWithin } from "../../base/paths.ts";
import { isRunning } from "../../base/processes.ts";
import { guardWrite, realPathOf } from "../../base/write-guard.ts";
import type { BuiltFile } from "../../model/agent/build.ts";
import { ARTIFACT_MANIFEST } from "./listed-files.ts";

/** The real path of an output. Links below one of the `checkouts` are a stranger's; any other is the user's own. */
export function outputFolder(path: string, flag: string, checkouts: string[]): string {
  const root = checkouts.find((dir) => dir !== path && isWithin(dir, path));
  if (root === undefined) return realPathOf(path);
  const hint = `Remove the link, or give \`${flag}\` the real path of a folder of its own`;
  return guardWrite(root, relative(root, path), { follows: () => true, code: "BUILD_OUTPUT_REFUSED", hint });
}

/** A build replaces the whole folder, so it must be ours or empty, and hold none of the `others`. */
export function reserveFolder(dir: string, flag: string, others: string[]): void {
  mendKilledSwap(dir);
  const refuse = (problem: string) =>
    new AgentpackError("BUILD_OUTPUT_REFUSED", `${dir} ${problem}`, {
      hint: `Give \`${flag}\` a folder of its own, new or empty: a build replaces the folder's contents`,
    });
  const inner = others.find((other) => isWithin(dir, other));
  if (inner) throw refuse(inner === dir ? "is already the source or another output" : `holds ${inner}`);
  if (ifExists(() => statSync(dir).isDirectory()) === false) throw refuse("is not a folder");
  const isEmpty = listIfExists(dir).every(({ name }) => name === ".git");
  if (!isEmpty && !existsSync(join(dir, ARTIFACT_MANIFEST)))
    throw refuse(`is not empty, and has no ${ARTIFACT_MANIFEST}`);
}

/** A fresh path beside `dir`, from which one rename leads there. */
export function draftFor(dir: string): string {
  sweepDrafts(dirname(dir), (name) => name.startsWith(`.${basename(dir)}.`));
  return draftPath(dirname(dir), basename(dir));
}

export function writeRoot(dir: string, files: BuiltFile[]): void {
  for (const { path, bytes, executable } of files) {
    const file = join(dir, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, bytes);
    chmodSync(file, executable ? 0o755 : 0o644);
  }
}

/** The folder may be the checkout from which the root is published, so its `.git` stays. */
export function swapIn(draft: string, dir: string): void {
  // Not named like a draft of `dir`: after a crash, no sweep may take a repository with it.
  const old = draftPath(dirname(dir), `previous-${basename(dir)}`);
  ifExists(() => renamePath(dir, old));
  try {
    renamePath(draft, dir);
  } catch (error) {
    ifExists(() => renamePath(old, dir));
    throw error;
  }
  retire(old, dir);
}

/** Puts the old root back if the new one never arrived, and else finishes the swap. */
function mendKilledSwap(dir: string): void {
  // A link of that name is none of ours, and would have us move the `.git` of whatever it leads to.
  for (const { name } of listIfExists(dirname(dir)).filter((entry) => entry.isDirectory())) {
    const owner = draftOwner(name);
    if (owner === undefined || !name.startsWith(`.previous-${basename(dir)}.${owner}-`) || isRunning(owner)) continue;
    const old = join(dirname(dir), name);
    if (!existsSync(dir)) renamePath(old, dir);
    else if (![old, dir].every((root) => existsSync(join(root, ".git")))) retire(old, dir);
  }
}

function retire(old: string, dir: string): void {
  ifExists(() => renamePath(join(old, ".git"), join(dir, ".git")));
  removeTree(old);
}
