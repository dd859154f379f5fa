// Clears up after a `commitWrites` that was killed. Each file then agrees with the old record or the pending one.
import { existsSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { sweepDraftsOf } from "../../base/drafts.ts";
import { isSameValue } from "../../base/edit/same-value.ts";
import { AgentpackError, ifSound } from "../../base/errors.ts";
import { readIfExists, removeIfEmpty, writeFileAtomic } from "../../base/files.ts";
import { decodeText } from "../../base/text.ts";
import { groupBy, unique } from "../../base/values.ts";
import { NOTHING_OWNED, type OwnedEntries, type OwnedPart } from "./claims.ts";
import { pendingRecordOf } from "./commit.ts";
import { stillHeld, withLinks } from "./links.ts";
import { placeOfOwn, placeOfShared } from "./places.ts";
import { digestAt, formatOf } from "./reconcile.ts";

export interface RecordFormat<Stored> {
  file: string;
  read(root: string, file: string): Stored | undefined;
  ownedEntriesIn(record: Stored): OwnedEntries[];
  /** The text of one record for both, made with `settle`. */
  merge(last: Stored | undefined, pending: Stored): string;
}

/** Call it under the project's lock, before planning. Afterwards the record says what is really on the disk. */
export function recoverRecord<Stored>(root: string, format: RecordFormat<Stored>): void {
  const pendingFile = pendingRecordOf(format.file);
  const [recordPath, pendingPath] = [placeOfOwn(root, format.file), placeOfOwn(root, pendingFile)];
  const [last, pending] = [format.read(root, format.file), readPending(root, pendingFile, format)];
  const held = [last, pending].flatMap((record) => (record ? format.ownedEntriesIn(record) : []));
  const places = held.flatMap(({ files, parts }) => [
    ...files.flatMap(({ path }) => ifSound(() => placeOfOwn(root, path)) ?? []),
    ...parts.flatMap(({ file }) => ifSound(() => placeOfShared(root, file)) ?? []),
  ]);
  const hadDrafts = sweepDraftsOf([recordPath, pendingPath, ...places]);

  if (pending) {
    writeFileAtomic(recordPath, format.merge(last, pending), { replacesLink: true, mode: 0o644, flush: true });
    rmSync(pendingPath);
  } else if (hadDrafts && !existsSync(recordPath)) {
    // The interrupted first run made these folders, but never recorded them.
    for (let dir = dirname(recordPath); dir !== root && removeIfEmpty(dir); ) dir = dirname(dir);
  }
}

function readPending<Stored>(root: string, file: string, format: RecordFormat<Stored>): Stored | undefined {
  try {
    return format.read(root, file);
  } catch (error) {
    if (!(error instanceof AgentpackError) || error.code.endsWith("_TOO_NEW")) throw error;
    // It was never committed, so the record's own hint to restore it cannot be followed.
    throw new AgentpackError(error.code, `${file}, which an interrupted run left, is damaged`, {
      hint: "Delete that file, then run the command again",
    });
  }
}

/** For each file, whichever of the two holdings describes it. */
export function settle(
  root: string,
  older: OwnedEntries = NOTHING_OWNED,
  newer: OwnedEntries = NOTHING_OWNED,
): OwnedEntries {
  const [last, pending] = [stillHeld(root, older), stillHeld(root, newer)];
  const written = pending.files.filter(({ path, sha256 }) => digestAt(placeOfOwn(root, path)) === sha256);
  const isWritten = new Set(written.map(({ path }) => path));
  const shared = groupBy([...last.parts, ...pending.parts], ({ file }) => placeOfShared(root, file));
  const parts = [...shared].flatMap(([place, both]) => {
    const text = decodeText(readIfExists(place) ?? new Uint8Array());
    const partsOf = (owned: OwnedEntries) => owned.parts.filter((part) => both.includes(part));
    const [before, after] = [partsOf(last), partsOf(pending)];
    return misfit(text, before, after) < misfit(text, after, before) ? before : after;
  });
  return withLinks(root, {
    files: [...last.files.filter(({ path }) => !isWritten.has(path)), ...written],
    parts,
    created: unique([...last.created, ...pending.created]),
  });
}

/** Counts the mismatches between `parts` and the text. The user may have edited the text, so the best match wins. */
function misfit(text: string, parts: OwnedPart[], rivals: OwnedPart[]): number {
  const isThere = (part: OwnedPart) => {
    const format = formatOf(part.file);
    const whole = text.trim() ? text : format.blank;
    format.parse(whole, part.file);
    return format.find(whole, part) === "ours";
  };
  const isListed = (rival: OwnedPart) =>
    parts.some((part) => isSameValue({ ...part, inserted: rival.inserted }, rival));
  return [
    ...parts.filter((part) => !isThere(part)),
    ...parts.filter((part) => isThere(part) && !text.includes(part.inserted) && rivals.some(isThere)),
    ...rivals.filter((rival) => isThere(rival) && !isListed(rival)),
  ].length;
}
