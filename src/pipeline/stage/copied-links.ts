// Turns the links that a disk cannot hold into planned copies, which are then checked and mended like any other file.
import { lstatSync, mkdirSync } from "node:fs";
import { dirname, isAbsolute, join, posix } from "node:path";
import { ifExists } from "../../base/files.ts";
import { followTree, holdsLinks, LINKS_FILES, statOrNothing } from "../../base/links.ts";
import { type Stamp, stampOf } from "../../base/stamps.ts";
import type { PlannedFile } from "../../model/agent/plan.ts";

type PlannedLink = Extract<PlannedFile, { linkTo: string }>;

/** As on Linux. */
const MOST_HOPS = 40;

export interface FittedFiles {
  files: PlannedFile[];
  /** Of the targets that were copied. Unlike a link, a copy does not see its target appear or change. */
  sources: Stamp[];
}

export function fitToDisk(dir: string, planned: PlannedFile[]): FittedFiles {
  const links = planned.filter(isLink);
  const linksFolders = links.length === 0 || canLink(dir, links);
  return linksFolders && LINKS_FILES ? { files: planned, sources: [] } : copyLinks(planned, linksFolders);
}

/** Links to files always become copies, and links to folders unless `linksFolders`. */
export function copyLinks(planned: PlannedFile[], linksFolders: boolean): FittedFiles {
  const sources: Stamp[] = [];
  const files = planned.flatMap((file) => {
    if (!isLink(file)) return file;
    if (!isAbsolute(file.linkTo)) {
      const target = resolveWithin(planned, file.path);
      return linksFolders && !planned.some(({ path }) => path === target) ? file : copiesWithin(planned, file, []);
    }
    if (linksFolders && !statOrNothing(file.linkTo)?.isFile()) return file;
    sources.push(stampOf(file.linkTo));
    return copiesOf(file.linkTo, file.path);
  });
  return { files, sources };
}

export function copiesOf(source: string, place: string): PlannedFile[] {
  return followTree(source)
    .filter(({ stats }) => stats.isFile())
    .map(({ path, file, stats }) => ({
      path: posix.join(place, path),
      copyOf: file,
      executable: (stats.mode & 0o100) > 0,
    }));
}

/** A link that is there already saves the trial, which writes. */
function canLink(dir: string, links: PlannedLink[]): boolean {
  if (links.some(({ path }) => ifExists(() => lstatSync(join(dir, path)).isSymbolicLink()))) return true;
  mkdirSync(dirname(dir), { recursive: true });
  return holdsLinks(dirname(dir));
}

/** For a package's link to its own files. One that leads back up is left out. */
function copiesWithin(planned: PlannedFile[], link: PlannedLink, followed: PlannedLink[]): PlannedFile[] {
  const target = resolveWithin(planned, link.path);
  if (target === undefined || followed.includes(link) || isAtOrBelow(target, link.path)) return [];
  return planned
    .filter((file) => isAtOrBelow(target, file.path))
    .flatMap((file) => (isLink(file) ? copiesWithin(planned, file, [...followed, link]) : file))
    .map((file) => ({ ...file, path: link.path + file.path.slice(target.length) }));
}

/** The same place by a path with no link in it. Links in a circle give none. */
function resolveWithin(planned: PlannedFile[], path: string, hops = 0): string | undefined {
  const link = planned.find((file): file is PlannedLink => isLink(file) && isAtOrBelow(file.path, path));
  if (!link) return path;
  const next = posix.join(posix.dirname(link.path), link.linkTo, path.slice(link.path.length)).replace(/\/$/, "");
  return hops < MOST_HOPS ? resolveWithin(planned, next, hops + 1) : undefined;
}

function isAtOrBelow(folder: string, path: string): boolean {
  return folder === "." || path === folder || path.startsWith(`${folder}/`);
}

function isLink(file: PlannedFile): file is PlannedLink {
  return "linkTo" in file;
}
