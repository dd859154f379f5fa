// Brings an agent's changes from a mirror to the user's own home. It never replaces a newer file.
import { mkdirSync, readFileSync, readlinkSync, rmSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { sweepDrafts } from "../../base/drafts.ts";
import { withFileLock } from "../../base/file-lock.ts";
import { ifExists, readIfExists, unpublishDirectory, writeFileAtomic } from "../../base/files.ts";
import { stampOf } from "../../base/stamps.ts";
import { decodeText } from "../../base/text.ts";
import { type Change, findChanges } from "./changes.ts";
import { mergeByKey } from "./merge-keys.ts";
import { abandonedMirrors, BASE, FILES, isAbandoned, JOURNAL, type Journal, readJournal } from "./mirror.ts";

type Warn = (message: string) => void;

/** Once the agent has ended, the mirror is removed too. */
export function writeBack(mirror: string, hasEnded: boolean, warn: Warn): Promise<void> {
  return withHomesLock(dirname(mirror), () => bringBack(mirror, hasEnded, warn));
}

/** Finishes what killed launches left. */
export async function recoverMirrors(homesDir: string, warn: Warn): Promise<void> {
  sweepDrafts(homesDir);
  for (const mirror of abandonedMirrors(homesDir)) {
    await withHomesLock(homesDir, async () => isAbandoned(mirror) && bringBack(mirror, true, warn));
  }
}

function withHomesLock<T>(homesDir: string, work: () => Promise<T>): Promise<T> {
  return withFileLock(join(homesDir, ".lock"), work);
}

async function bringBack(mirror: string, hasEnded: boolean, warn: Warn): Promise<void> {
  const journal = readJournal(mirror);
  if (journal?.version !== 1) return;
  for (const change of findChanges(mirror, journal, hasEnded))
    await applyChange({ mirror, journal, hasEnded, warn }, change);
  if (hasEnded) unpublishDirectory(mirror);
  else writeFileAtomic(join(mirror, JOURNAL), JSON.stringify(journal));
}

interface Visit {
  mirror: string;
  journal: Journal;
  hasEnded: boolean;
  warn: Warn;
}

async function applyChange(visit: Visit, { path, type }: Change): Promise<void> {
  const { mirror, journal } = visit;
  const own = join(mirror, FILES, path);
  const real = join(journal.home.real, path);
  if (type === "written") await bringFile(visit, path, own, real);
  else if (type === "removed") {
    // Signing out removes only the link. A file that was written since is someone else's newer login.
    if (stampOf(real)[1] === journal.files[path]?.real) rmSync(real, { force: true });
  } else {
    const target = readlinkSync(own).replace(join(mirror, FILES, sep), () => join(journal.home.real, sep));
    mkdirSync(dirname(real), { recursive: true });
    if (target !== real) symlinkSync(target, real);
  }
}

async function bringFile(visit: Visit, path: string, own: string, real: string): Promise<void> {
  const { mirror, journal } = visit;
  const [, signature] = stampOf(own);
  const mine = ifExists(() => ({ stats: statSync(own), bytes: readFileSync(own) }));
  if (!mine) return;
  const [, realSignature] = stampOf(real);
  const theirs = ifExists(() => ({ stats: statSync(real), bytes: readFileSync(real) }));
  const isUntouched = !theirs || realSignature === journal.files[path]?.real;
  const isNewer = isUntouched || mine.stats.mtimeMs > theirs.stats.mtimeMs;
  const isMerged = journal.home.merged?.includes(path);

  let content: string | Buffer | undefined = isNewer ? mine.bytes : undefined;
  if (isMerged && (!isUntouched || journal.patched.includes(path))) {
    const texts = [readIfExists(join(mirror, BASE, path)), mine.bytes, theirs?.bytes].map((bytes) =>
      bytes ? decodeText(bytes) : "",
    );
    const [base = "", changed = "", current = ""] = texts;
    content = await mergeByKey(path, { base, changed, current, changedWins: isNewer });
    if (content === undefined) return visit.hasEnded ? keepAside(visit, path, mine.bytes) : undefined;
  } else if (!isUntouched && path.endsWith(".jsonl")) content = joinLogs(theirs.bytes, mine.bytes);

  const isSame = content === undefined || theirs?.bytes.equals(Buffer.from(content));
  if (content !== undefined && !isSame) {
    writeFileAtomic(real, content, { mode: (theirs ?? mine).stats.mode & 0o777, flush: true });
    // The time of the change, not of this copy, is what a rival's change is held against.
    const time = Math.max(mine.stats.mtimeMs, theirs?.stats.mtimeMs ?? 0) / 1000;
    utimesSync(real, time, time);
  }
  if (isMerged) writeFileAtomic(join(mirror, BASE, path), mine.bytes, { mode: 0o600 });
  // Only while the two are alike may the next change simply be copied over.
  const areAlike = content !== undefined && mine.bytes.equals(Buffer.from(content));
  journal.files[path] = { real: areAlike ? stampOf(real)[1] : "", own: signature };
}

function joinLogs(theirs: Buffer, mine: Buffer): string {
  const lines = theirs.toString().split("\n").filter(Boolean);
  const known = new Set(lines);
  return `${[
    ...lines,
    ...mine
      .toString()
      .split("\n")
      .filter((line) => line && !known.has(line)),
  ].join("\n")}\n`;
}

function keepAside({ mirror, journal, warn }: Visit, path: string, bytes: Buffer): void {
  const backup = join(mirror, "..", "..", "backups", `${Date.now()}-${basename(path)}`);
  writeFileAtomic(backup, bytes, { mode: 0o600 });
  warn(
    `changes to ${join(journal.home.real, path)} were not saved, since one of the two copies does not parse. The agent's copy is at ${backup}`,
  );
}
