// How the files of two trees differ.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../base/hash.ts";
import { compareUtf8, decodeText } from "../../base/text.ts";
import { groupBy, unique } from "../../base/values.ts";
import type { Tree, TreeEntry } from "../../model/package/tree.ts";

export interface FileVersion {
  tree: Tree;
  entry: TreeEntry;
  /** Of its bytes, or of a link's target. */
  digest: string;
}

/** A file that moved unchanged has another path in `before`. */
export interface FileChange {
  path: string;
  before?: FileVersion;
  after?: FileVersion;
}

const LARGEST_TEXT = 8 * 1024 * 1024;
const SAMPLE_LENGTH = 8000;

/** By path. */
export function compareFiles(before: Tree | undefined, after: Tree | undefined): FileChange[] {
  const [old, now] = [versionsIn(before), versionsIn(after)];
  const changes = unique([...old.keys(), ...now.keys()])
    .sort(compareUtf8)
    .map((path): FileChange => ({ path, before: old.get(path), after: now.get(path) }))
    .filter(({ before, after }) => before?.digest !== after?.digest || modeOf(before) !== modeOf(after));

  const gone = groupBy(
    changes.filter(({ after }) => !after),
    ({ before }) => before?.digest,
  );
  const moved = new Set<FileChange>();
  for (const change of changes) {
    const origin = change.before ? undefined : gone.get(change.after?.digest)?.shift();
    if (!origin) continue;
    change.before = origin.before;
    moved.add(origin);
  }
  return changes.filter((change) => !moved.has(change));
}

/** As Git writes it. */
export function modeOf(version: FileVersion | undefined): string | undefined {
  const entry = version?.entry;
  return entry && (entry.type === "link" ? "120000" : entry.executable ? "100755" : "100644");
}

/** `undefined` for a binary or huge file. A few odd bytes do not make one, or they could hide a script's changes. */
export function textOf(tree: Tree, entry: TreeEntry): string | undefined {
  if (entry.type === "link") return `link to ${entry.target}\n`;
  if (entry.size > LARGEST_TEXT) return undefined;
  const text = decodeText(readFileSync(join(tree.dir, entry.path)));
  const sample = text.slice(0, SAMPLE_LENGTH);
  const odd = sample.match(/[^\P{Cc}\t\r\n]|\ufffd/gu)?.length ?? 0;
  return odd > sample.length / 10 && !text.startsWith("#!") ? undefined : text;
}

function versionsIn(tree: Tree | undefined): Map<string, FileVersion> {
  return new Map(
    tree?.entries.map((entry) => {
      const content = entry.type === "link" ? entry.target : readFileSync(join(tree.dir, entry.path));
      return [entry.path, { tree, entry, digest: sha256(entry.type, content) }];
    }),
  );
}
