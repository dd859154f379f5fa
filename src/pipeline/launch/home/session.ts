import { join } from "node:path";
import { writeFully } from "../../../base/descriptors.ts";
import { messageOf } from "../../../base/errors.ts";
import { unpublishDirectory } from "../../../base/files.ts";
import { printable } from "../../../base/text.ts";
import type { RedirectedHome } from "../../../model/agent/plan.ts";
import { findChanges } from "./changes.ts";
import { createMirror, FILES, holdMirror, readJournal } from "./mirror.ts";
import type { writeBack } from "./write-back.ts";

/** Writing back takes libraries, so a warm launch loads it only once there is something to write. */
export type WriteBack = typeof writeBack;

export interface HomeSession {
  env: Record<string, string>;
  hold(pid: number): void;
  /** Never rejects. What could not be brought back waits in the mirror for the next launch. */
  close(): Promise<void>;
}

/** A refreshed token may void the old one, so other sessions must not have to wait for this one's end. */
const CHECK_EVERY_MS = 1000;

export function openHome(homesDir: string, agent: string, home: RedirectedHome, writeBack: WriteBack): HomeSession {
  const mirror = createMirror(homesDir, agent, home);
  const warn = (message: string) => writeFully(2, `warning: ${printable(message)}\n`);

  async function flush(hasEnded: boolean): Promise<void> {
    const journal = readJournal(mirror);
    const hasWork = journal && ((hasEnded && journal.warnings) || findChanges(mirror, journal, hasEnded).length > 0);
    if (hasWork) await writeBack(mirror, hasEnded, warn);
    else if (hasEnded) unpublishDirectory(mirror);
  }

  let flushed = Promise.resolve();
  const timer = setInterval(() => {
    // The screen is the agent's now. The last flush meets the same fault, and tells of it.
    flushed = flushed.then(() => flush(false)).catch(() => {});
  }, CHECK_EVERY_MS);

  return {
    env: { [home.variable]: join(mirror, FILES, home.points ?? "") },
    hold: (pid) => holdMirror(mirror, pid),
    async close() {
      clearInterval(timer);
      await flushed
        .then(() => flush(true))
        .catch((error) =>
          warn(
            `changes made in ${mirror} have not reached ${home.real}: ${messageOf(error)}. The next launch tries again`,
          ),
        );
    },
  };
}
