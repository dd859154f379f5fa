import { rmdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { AgentpackError, hasCode } from "../base/errors.ts";
import { type PreparedFile, prepareFile } from "../base/files.ts";
import type { Conflict, Reconciliation } from "./reconcile.ts";

const CONFLICTS_SHOWN = 20;

/** Every new file is on the disk before the first one takes its place, so a full disk changes nothing. */
export function commitWrites({ root, writes, vacated }: Pick<Reconciliation, "root" | "writes" | "vacated">): void {
  const prepared: PreparedFile[] = [];
  try {
    for (const { file, bytes, executable } of writes) {
      const mode = executable === undefined ? undefined : executable ? 0o755 : 0o644;
      if (bytes) prepared.push(prepareFile(join(root, file), bytes, { mode }));
    }
    for (const { commit } of prepared) commit();
  } catch (error) {
    for (const { discard } of prepared) discard();
    throw error;
  }
  for (const { file, bytes } of writes) if (!bytes) rmSync(join(root, file), { force: true });
  for (const folder of vacated.toSorted((a, b) => b.length - a.length)) removeIfEmpty(join(root, folder));
}

export function refuseConflicts(conflicts: Conflict[], hint: string): void {
  if (conflicts.length === 0) return;
  const lines = conflicts.map(
    ({ what, cause }) => `${what} ${cause === "taken" ? "is yours, and would be replaced" : "was edited by hand"}`,
  );
  const more = lines.length > CONFLICTS_SHOWN ? [`and ${lines.length - CONFLICTS_SHOWN} more`] : [];
  throw new AgentpackError(
    "OWNERSHIP_CONFLICT",
    ["nothing was written", ...lines.slice(0, CONFLICTS_SHOWN), ...more].join("\n  "),
    { hint },
  );
}

function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch (error) {
    if (!hasCode(error, "ENOENT", "ENOTDIR", "ENOTEMPTY", "EEXIST")) throw error;
  }
}
