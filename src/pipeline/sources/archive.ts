import { closeSync, mkdirSync, openSync, readSync, unlinkSync, writeFileSync } from "node:fs";
import { draftPath } from "../../base/files.ts";
import type { Limits } from "../../model/limits.ts";
import type { Repository } from "./repository.ts";
import { damagedArchive, readTarball, type Visitor } from "./tarball.ts";

/** One commit's files. They are downloaded by the first walk, and kept for any later one. */
export interface Archive {
  label: string;
  /** The full id, once a walk has ended and if the archive names it. */
  commit: string | undefined;
  /** `begin` is called anew whenever a broken download starts over. */
  walk(begin: () => Visitor): Promise<void>;
}

const REPLAY_BYTES = 256 * 1024;

export function openArchive(repository: Repository, commit: string, limits: Limits, tempDir: string): Archive {
  const label = `${repository.name} at ${commit.slice(0, 7)}`;
  let downloaded: Promise<Spool> | undefined;

  async function downloadInto(gzip: AsyncIterable<Buffer>, visit: Visitor): Promise<Spool> {
    const spool = openSpool(tempDir);
    try {
      archive.commit = await readTarball(spool.record(gzip), { label, limits }, visit);
      if (archive.commit?.startsWith(commit) === false) throw damagedArchive(label, `it holds ${archive.commit}`);
      return spool;
    } catch (error) {
      spool.discard();
      throw error;
    }
  }

  const archive: Archive = {
    label,
    commit: undefined,
    async walk(begin) {
      // The first walk may have failed for a reason of its own, such as a limit on its package.
      let spool: Spool | undefined;
      for (let awaited: typeof downloaded; !spool && downloaded !== awaited; ) {
        awaited = downloaded;
        spool = await awaited?.catch(() => undefined);
      }
      if (spool) {
        await readTarball(spool.replay(), { label, limits }, begin());
      } else {
        downloaded = repository.fetchArchive(commit, (gzip) => downloadInto(gzip, begin()));
        await downloaded;
      }
    },
  };
  return archive;
}

type Spool = ReturnType<typeof openSpool>;

/** A file without a name: the system frees it when we exit, however we do. */
function openSpool(dir: string) {
  mkdirSync(dir, { recursive: true });
  const path = draftPath(dir, "download");
  const descriptor = openSync(path, "wx+", 0o600);
  unlinkSync(path);
  let discarded = false;
  return {
    async *record(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
      for await (const chunk of chunks) {
        // A chunk can still arrive after a refusal, when the descriptor may be another file's.
        if (discarded) return;
        writeFileSync(descriptor, chunk);
        yield chunk;
      }
    },
    async *replay(): AsyncIterable<Buffer> {
      for (let position = 0; ; ) {
        const chunk = Buffer.allocUnsafe(REPLAY_BYTES);
        const length = readSync(descriptor, chunk, { position });
        if (length === 0) return;
        position += length;
        yield chunk.subarray(0, length);
      }
    },
    discard() {
      discarded = true;
      closeSync(descriptor);
    },
  };
}
