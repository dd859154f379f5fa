const START = "version https://git-lfs.github.com/spec/";
/** A pointer is three short lines, of which only the size varies. */
const BYTES = { least: 120, most: 140 };

/** Whether a file only stands for one in Git LFS. It is read only if its size allows that. */
export function isLfsPointer(size: number, read: () => Buffer): boolean {
  return size >= BYTES.least && size <= BYTES.most && read().toString().startsWith(START);
}
