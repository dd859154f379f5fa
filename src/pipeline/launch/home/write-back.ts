// Brings an agent's changes from a mirror to the user's own home. It never replaces a newer file.

import { mkdirSync, readFileSync, readlinkSync, rmSync, statSync, utimesSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { saveBackup } from "../../../base/backups.ts";
import { sweepDrafts } from "../../../base/drafts.ts";
import { messageOf } from "../../../base/errors.ts";
import { withFileLock } from "../../../base/file-lock.ts";
import { ifExists, readIfExists, unpublishDirectory, writeFileAtomic } from "../../../base/files.ts";
import { copyTree, tryLink } from "../../../base/links.ts";
import { stampOf } from "../../../base/stamps.ts";
import { unique } from "../../../base/values.ts";
import { type Change, findChanges } from "./changes.ts";
import { mergeByKey } from "./merge-keys.ts";
import { abandonedMirrors, BASE, FILES, isAbandoned, JOURNAL, type Journal, readJournal } from "./mirror.ts";

type Warn = (message: string) => void;

/** Once the agent has ended, the mirror is removed too. */
export function writeBack(mirror: string, hasEnded: boolean, warn: Warn): Promise<void> {
  return withHomesLock(dirname(mirror), () => bringBack(mirror, hasEnded, warn));
}

/** Finishes what killed launches left. One that cannot be finished must not keep any agent from starting. */
export async function recoverMirrors(homesDir: string, warn: Warn): Promise<void> {
  sweepDrafts(homesDir);
  for (const mirror of abandonedMirrors(homesDir)) {
    await withHomesLock(homesDir, async () => isAbandoned(mirror) && bringBack(mirror, true, warn)).catch((error) =>
      warn(
        `changes that an earlier launch left in ${mirror} are not saved yet: ${messageOf(error)}. Delete that folder to give them up`,
      ),
    );
  }
}

function withHomesLock<T>(homesDir: string, work: () => Promise<T>): Promise<T> {
  return withFileLock(join(homesDir, ".lock"), work);
}

async function bringBack(mirror: string, hasEnded: boolean, warn: Warn): Promise<void> {
  const journal = readJournal(mirror);
  if (journal?.version !== 1) return;
  const visit = { mirror, journal };
  for (const change of findChanges(mirror, journal, hasEnded)) {
    // While the agent runs, the next look tries again. Either way, one file does not hold up the others.
    await applyChange(visit, change).catch((error) => hasEnded && giveUp(visit, change, messageOf(error)));
  }
  if (!hasEnded) return writeFileAtomic(join(mirror, JOURNAL), JSON.stringify(journal));
  for (const warning of journal.warnings ?? []) warn(warning);
  unpublishDirectory(mirror);
}

interface Visit {
  mirror: string;
  journal: Journal;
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
    if (target !== real && !tryLink(real, target)) copyTree(own, real);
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

  let content: Buffer | undefined = isNewer ? mine.bytes : undefined;
  let hasLoser = !isUntouched && !theirs.bytes.equals(mine.bytes);
  if (isMerged && (!isUntouched || journal.patched.includes(path))) {
    const base = readIfExists(join(mirror, BASE, path)) ?? Buffer.of();
    const versions = { base, changed: mine.bytes, current: theirs?.bytes ?? Buffer.of(), changedWins: isNewer };
    ({ bytes: content, hasLoser } = await mergeByKey(path, versions));
  } else if (!isUntouched && path.endsWith(".jsonl")) [content, hasLoser] = [joinLogs(theirs.bytes, mine.bytes), false];
  const backup = theirs && hasLoser && backUp(visit, path, isNewer ? theirs.bytes : mine.bytes);

  const isSame = content === undefined || theirs?.bytes.equals(content);
  if (content !== undefined && !isSame) {
    writeFileAtomic(real, content, { mode: (theirs ?? mine).stats.mode & 0o777, flush: true });
    // The time of the change, not of this copy, is what a rival's change is held against.
    const time = Math.max(mine.stats.mtimeMs, theirs?.stats.mtimeMs ?? 0) / 1000;
    utimesSync(real, time, time);
  }
  if (backup)
    note(visit, `${real} was changed twice at once, and the later change stays. The earlier version is at ${backup}`);
  if (isMerged) writeFileAtomic(join(mirror, BASE, path), mine.bytes, { mode: 0o600 });
  // Only while the two are alike may the next change simply be copied over.
  const areAlike = content !== undefined && mine.bytes.equals(content);
  journal.files[path] = { real: areAlike ? stampOf(real)[1] : "", own: signature };
}

/** Latin-1 gives every byte back as it was. */
function joinLogs(theirs: Buffer, mine: Buffer): Buffer {
  const linesOf = (log: Buffer) => log.toString("latin1").split("\n").filter(Boolean);
  const known = new Set(linesOf(theirs));
  const lines = [...linesOf(theirs), ...linesOf(mine).filter((line) => !known.has(line))];
  return Buffer.from(`${lines.join("\n")}\n`, "latin1");
}

/** Throws if the backup fails too. The mirror then stays, since it holds the only copy. */
function giveUp(visit: Visit, { path, type }: Change, cause: string): void {
  const bytes = type === "written" ? readIfExists(join(visit.mirror, FILES, path)) : undefined;
  const kept = bytes ? `. The agent's copy is at ${backUp(visit, path, bytes)}` : "";
  const what = { written: "changes to", linked: "the new link", removed: "the removal of" }[type];
  note(visit, `${what} ${join(visit.journal.home.real, path)} could not be saved (${cause})${kept}`);
}

function backUp({ mirror }: Visit, path: string, bytes: Buffer): string {
  return saveBackup(join(mirror, "..", ".."), path, bytes);
}

function note({ journal }: Visit, warning: string): void {
  journal.warnings = unique([...(journal.warnings ?? []), warning]);
}
