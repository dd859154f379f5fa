// A checkout's links are a stranger's. Every write, rename, removal and new folder in one gets its path from here.

import { lstatSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import type { Code } from "./codes.ts";
import { AgentpackError, hasCode } from "./errors.ts";
import { ifExists } from "./files.ts";
import { isWithin } from "./paths.ts";

export interface GuardOptions {
  /** Whether a link at the path itself may lead to a file of that name. Without it, the link is what gets changed. */
  follows?(name: string): boolean;
  code?: Code;
  hint?: string;
}

const MOST_LINKS = 40;
/** With the spellings that Windows takes for the same folder. */
const GIT_FOLDER = /^(?:\.git[. ]*(?::.*)?|git~1)$/i;

/**
 * The real path at which to change `path`, which is relative to `root`. Throws unless that is inside `root` and
 * outside `.git`. Links may move the first folder, as `.claude/skills -> ../.agents/skills` does, but must keep the
 * names below it: a skill's files cannot land in `.husky/`.
 */
export function guardWrite(root: string, path: string, options: GuardOptions = {}): string {
  const { follows, code = "PATH_ESCAPES", hint = "Replace the link with a real folder or file" } = options;
  const realRoot = realPathOf(root);
  const refuse = (problem: string) => new AgentpackError(code, `${path} ${problem}`, { hint });
  function namesInside(real: string): string[] {
    if (real === realRoot || !isWithin(realRoot, real)) throw refuse(`leads out of the project, to ${real}`);
    const names = relative(realRoot, real).split(sep);
    if (names.some((name) => GIT_FOLDER.test(name))) throw refuse(`leads into Git's own folder, to ${real}`);
    return names;
  }

  const asked = join(realRoot, path);
  const place = join(realPathOf(dirname(asked)), basename(asked));
  const names = namesInside(place);
  const kept = relative(realRoot, asked).split(sep).slice(1);
  if (!kept.every((name, index) => name.toLowerCase() === names.at(index - kept.length)?.toLowerCase()))
    throw refuse(`leads through a link into a folder of another name, to ${place}`);
  if (!follows) return place;

  const target = realPathOf(place);
  if (target === place) return place;
  namesInside(target);
  if (!follows(basename(target))) throw refuse(`is a link to another file, ${target}`);
  return target;
}

/**
 * Where a link leads out of `root` to a file of the same name, as into a repository of dotfiles. The caller needs a
 * reason of its own to write there.
 */
export function keptElsewhere(root: string, path: string): string | undefined {
  const real = realPathOf(path);
  const isElsewhere = !isWithin(realPathOf(root), real) && basename(real) === basename(path);
  return isElsewhere && !real.split(sep).some((name) => GIT_FOLDER.test(name)) ? real : undefined;
}

/** For `follows`: a file that is kept in another folder under its own name, give or take a leading dot. */
export function namedLike(path: string): (name: string) => boolean {
  const plain = (name: string) => name.replace(/^\./, "").toLowerCase();
  return (name) => plain(name) === plain(basename(path));
}

/** The real path, also of what does not exist yet, and of a link to that. */
export function realPathOf(path: string, linksFollowed = 0): string {
  const circle = () =>
    new AgentpackError("LINK_LOOP", `${path} is behind links that lead in a circle`, {
      hint: "Replace the link with a real folder or file",
    });
  if (linksFollowed > MOST_LINKS) throw circle();
  try {
    const real = ifExists(() => realpathSync.native(path));
    if (real !== undefined || dirname(path) === path) return real ?? path;
  } catch (error) {
    throw hasCode(error, "ELOOP") ? circle() : error;
  }
  const folder = realPathOf(dirname(path), linksFollowed);
  const place = join(folder, basename(path));
  const isLink = ifExists(() => lstatSync(place).isSymbolicLink());
  return isLink ? realPathOf(resolve(folder, readlinkSync(place)), linksFollowed + 1) : place;
}
