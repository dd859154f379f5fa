// Carries out a reconciliation. The new record waits beside the old one until every file is in place, so that after
// a kill the two together name all that is ours: see `recovery.ts`.
import { existsSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { AgentpackError } from "../../base/errors.ts";
import { type PreparedFile, prepareFile, removeIfEmpty, renamePath, writeFileAtomic } from "../../base/files.ts";
import { placeOfOwn, placeOfShared } from "./places.ts";
import type { Conflict, Reconciliation } from "./reconcile.ts";

const CONFLICTS_SHOWN = 20;

export function pendingRecordOf(recordFile: string): string {
  return `${recordFile}.pending`;
}

/** Every new file is on the disk before the first one takes its place, so a full disk changes nothing. */
export function commitWrites(
  { root, writes, vacated }: Pick<Reconciliation, "root" | "writes" | "vacated">,
  recordFile?: string,
): void {
  const placed = writes.map((write) => ({
    ...write,
    path: (write.isShared ? placeOfShared : placeOfOwn)(root, write.file),
  }));
  const record = placed.find(({ file }) => file === recordFile);
  const files = placed.filter((write) => write !== record);
  const pending = record?.bytes && { path: placeOfOwn(root, pendingRecordOf(record.file)), bytes: record.bytes };
  const emptied = vacated.map((folder) => placeOfOwn(root, folder));
  const made = placed.flatMap(({ path }) => missingFolders(dirname(path)));

  const prepared: PreparedFile[] = [];
  let hasBegun = false;
  try {
    if (pending) writeFileAtomic(pending.path, pending.bytes, { replacesLink: true, mode: 0o644, flush: true });
    for (const { path, bytes, executable } of files) {
      const mode = executable === undefined ? undefined : executable ? 0o755 : 0o644;
      if (bytes) prepared.push(prepareFile(path, bytes, { mode, replacesLink: true }));
    }
    hasBegun = true;
    for (const { commit } of prepared) commit();
  } catch (error) {
    for (const { discard } of prepared) discard();
    if (pending && !hasBegun) rmSync(pending.path, { force: true });
    removeEmpty(made);
    throw error;
  }
  for (const { path, bytes } of files) if (!bytes) rmSync(path, { force: true });
  removeEmpty(emptied);

  if (!record) return;
  if (pending) renamePath(pending.path, record.path);
  else {
    rmSync(record.path, { force: true });
    removeEmpty(emptied);
  }
}

export function refuseConflicts(conflicts: Conflict[], hint: string): void {
  if (conflicts.length === 0) return;
  const lines = conflicts.map(
    ({ what, cause }) =>
      `${what} ${cause === "taken" ? "was not written by agentpack, and would be replaced" : "was edited by hand"}`,
  );
  const more = lines.length > CONFLICTS_SHOWN ? [`and ${lines.length - CONFLICTS_SHOWN} more`] : [];
  throw new AgentpackError(
    "OWNERSHIP_CONFLICT",
    ["nothing was written", ...lines.slice(0, CONFLICTS_SHOWN), ...more].join("\n  "),
    { hint },
  );
}

function missingFolders(dir: string): string[] {
  return existsSync(dir) ? [] : [dir, ...missingFolders(dirname(dir))];
}

function removeEmpty(folders: string[]): void {
  for (const folder of folders.toSorted((a, b) => b.length - a.length)) removeIfEmpty(folder);
}
