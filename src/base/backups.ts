import { basename, join } from "node:path";
import { sweepDraftsOf } from "./drafts.ts";
import { writeFileAtomic } from "./files.ts";
import { sha256 } from "./hash.ts";

/** Keeps what a user's file held before we replace it, and says where. It may hold secrets, so only its owner reads it. */
export function saveBackup(stateDir: string, file: string, content: string | Buffer): string {
  const backup = join(stateDir, "backups", `${sha256(content).slice(0, 16)}-${basename(file)}`);
  sweepDraftsOf([backup]);
  writeFileAtomic(backup, content, { mode: 0o600, flush: true });
  return backup;
}
