// One launch's redirected home: `files/` is what the agent sees, `base/` holds the merged files as they began, and
// the journal says what was mirrored. It outlives a crash, so that a later launch can finish bringing it back.
import {
  copyFileSync,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, posix } from "node:path";
import { hasCode } from "../../../base/errors.ts";
import { draftPath, ifExists, listIfExists, readIfExists, removeTree } from "../../../base/files.ts";
import { createLink } from "../../../base/links.ts";
import { stampOf } from "../../../base/stamps.ts";
import { decodeText } from "../../../base/text.ts";
import { listFiles } from "../../../base/walk.ts";
import type { RedirectedHome, Splice } from "../../../model/agent/plan.ts";
import { leasedGenerations, takeLease } from "../leases.ts";

export interface Journal {
  version: 1;
  home: Omit<RedirectedHome, "patches">;
  patched: string[];
  /** Each mirrored file: the signature of the user's, and of the mirror's where that is no link. */
  files: Record<string, { real: string; own?: string }>;
  /** Warnings that wait for the end, since the screen is the agent's until then. */
  warnings?: string[];
}

export const FILES = "files";
export const BASE = "base";
export const JOURNAL = "journal.json";
const USERS = "users";
const PRIVATE = 0o700;

/** Builds a mirror under the first free name, which for a lone launch is always the same. */
export function createMirror(homesDir: string, agent: string, { patches = {}, ...home }: RedirectedHome): string {
  const draft = draftPath(homesDir);
  const journal: Journal = { version: 1, home, patched: Object.keys(patches), files: {} };
  try {
    mkdirSync(join(draft, FILES), { recursive: true, mode: PRIVATE });
    for (const folder of home.create ?? []) mkdirSync(join(home.real, folder), { recursive: true });
    for (const folder of ["", ...(home.folders ?? [])]) mirrorFolder(draft, folder, journal);
    for (const [path, splices] of Object.entries(patches)) mirrorPatched(draft, path, splices, journal);
    for (const [path, source] of Object.entries(home.ours)) place(draft, path, source, isCopied(home, path));
    writeFileSync(join(draft, JOURNAL), JSON.stringify(journal));
    holdMirror(draft);
    return publish(draft, join(homesDir, agent));
  } catch (error) {
    removeTree(draft);
    throw error;
  }
}

/** A mirror is abandoned once every process that holds it has ended. */
export function holdMirror(mirror: string, pid?: number): void {
  takeLease(join(mirror, USERS), "home", pid);
}

export function abandonedMirrors(homesDir: string): string[] {
  const mirrors = listIfExists(homesDir).flatMap(({ name }) => (name.startsWith(".") ? [] : [join(homesDir, name)]));
  return mirrors.filter(isAbandoned);
}

export function isAbandoned(mirror: string): boolean {
  return leasedGenerations(join(mirror, USERS)).size === 0;
}

export function readJournal(mirror: string): Journal | undefined {
  const text = readIfExists(join(mirror, JOURNAL))?.toString();
  return text ? (JSON.parse(text) as Journal) : undefined;
}

export function isMirrored({ only, skip, ours }: Journal["home"], path: string): boolean {
  const isListed = !only || only.includes(path.replace(/\/.*/s, ""));
  return isListed && !Object.hasOwn(ours, path) && !(skip && new RegExp(skip).test(path));
}

function mirrorFolder(draft: string, folder: string, journal: Journal): void {
  const { home } = journal;
  mkdirSync(join(draft, FILES, folder), { recursive: true });
  for (const { name } of listIfExists(join(home.real, folder))) {
    const path = posix.join(folder, name);
    if (!isMirrored(home, path) || home.folders?.includes(path) || journal.patched.includes(path)) continue;
    const source = join(home.real, path);
    const [, real] = stampOf(source);
    const stats = ifExists(() => statSync(source));
    if (!stats) continue;
    place(draft, path, source, isCopied(home, path));
    if (stats.isFile() && home.merged?.includes(path)) place(draft, path, source, true, BASE);
    for (const file of stats.isFile() ? [path] : copiedFiles(draft, path)) {
      journal.files[file] = {
        real: file === path ? real : stampOf(join(home.real, file))[1],
        own: ownSignature(draft, file),
      };
    }
  }
}

function mirrorPatched(draft: string, path: string, splices: Splice[], journal: Journal): void {
  const source = join(journal.home.real, path);
  const [, real] = stampOf(source);
  const text = splices
    .toSorted((a, b) => a.offset - b.offset)
    .reduceRight(
      (patched, { offset, length, content }) => patched.slice(0, offset) + content + patched.slice(offset + length),
      decodeText(ifExists(() => readFileSync(source)) ?? new Uint8Array()),
    );
  for (const side of [FILES, BASE]) {
    mkdirSync(dirname(join(draft, side, path)), { recursive: true });
    writeFileSync(join(draft, side, path), text, { mode: 0o600 });
  }
  journal.files[path] = { real, own: ownSignature(draft, path) };
}

function place(draft: string, path: string, source: string, copies: boolean, side = FILES): void {
  const target = join(draft, side, path);
  mkdirSync(dirname(target), { recursive: true });
  if (!copies) createLink(target, source);
  else if (statSync(source).isFile()) copyFileSync(source, target);
  else cpSync(source, target, { recursive: true, dereference: true });
}

function copiedFiles(draft: string, path: string): string[] {
  const stats = lstatSync(join(draft, FILES, path));
  if (!stats.isDirectory()) return stats.isFile() ? [path] : [];
  return listFiles(join(draft, FILES, path)).map((entry) => `${path}/${entry.path}`);
}

function ownSignature(draft: string, path: string): string | undefined {
  const file = join(draft, FILES, path);
  const stats = lstatSync(file);
  return stats.isFile() ? stampOf(file, stats)[1] : undefined;
}

function isCopied({ copied }: Journal["home"], path: string): boolean {
  return copied !== undefined && new RegExp(copied).test(path);
}

function publish(draft: string, stem: string): string {
  for (let slot = 1; ; slot++) {
    try {
      renameSync(draft, `${stem}-${slot}`);
      return `${stem}-${slot}`;
    } catch (error) {
      const isTaken =
        hasCode(error, "ENOTEMPTY", "EEXIST") || (hasCode(error, "EPERM") && existsSync(`${stem}-${slot}`));
      if (!isTaken) throw error;
    }
  }
}
