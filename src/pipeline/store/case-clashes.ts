// macOS and Windows take `README.md` and `readme.md` for one file. A tree must hash and deliver the same everywhere.
import { parentOf } from "../sources/listing.ts";

export interface Spellings {
  /** The first spelling of each file and folder, by its folded path. */
  seen: Map<string, { path: string; isFolder: boolean }>;
  /** Files that would collide with an earlier path. They are hashed, but kept beside the tree. */
  aside: string[];
  /** Files whose folder was spelled otherwise before, and which a listing of the disk may therefore misspell. */
  respelled: string[];
}

export function noSpellings(): Spellings {
  return { seen: new Map(), aside: [], respelled: [] };
}

export function foldCase(path: string): string {
  return path.normalize("NFC").toLowerCase();
}

/** Notes a file or link. Gives whether it can have its place in the tree. */
export function admit({ seen, aside, respelled }: Spellings, file: string): boolean {
  const fresh: string[] = [];
  let known = file;
  for (; known !== "" && !seen.has(foldCase(known)); known = parentOf(known)) fresh.push(known);
  const earlier = seen.get(foldCase(known));
  if (earlier && (known === file || !earlier.isFolder)) {
    if (!aside.includes(file)) aside.push(file);
    return false;
  }
  // New folders are noted as a case-blind disk would list them, so that every later file in them is noticed too.
  const onDisk = (path: string) => (earlier ? earlier.path + path.slice(known.length) : path);
  if (onDisk(file) !== file) respelled.push(file);
  for (const path of fresh) seen.set(foldCase(path), { path: onDisk(path), isFolder: path !== file });
  return true;
}
