// A lock in which Git left a merge conflict holds two whole locks, and in the diff3 style their ancestor too.

export interface Sides {
  ours: string;
  theirs: string;
  /** Without the diff3 style, this lacks every line in conflict. */
  base: string;
}

const MARKER = /^(<{7,}|\|{7,}|={7,}|>{7,})(?: .*)?\r?$/m;
const SIDE_AFTER: Record<string, keyof Sides | undefined> = { "<": "ours", "|": "base", "=": "theirs" };

/** The number of the first line that is a conflict marker. */
export function findConflict(text: string): number | undefined {
  const index = text.search(MARKER);
  return index < 0 ? undefined : text.slice(0, index).split("\n").length;
}

export function splitConflict(text: string): Sides {
  const sides: Sides = { ours: "", theirs: "", base: "" };
  let side: keyof Sides | undefined;
  let size = 0;
  for (const line of text.split(/(?<=\n)/)) {
    const marker = MARKER.exec(line)?.[1];
    // An ancestor that is itself a merge has longer markers of its own.
    if (marker && (!side || marker.length === size)) [side, size] = [SIDE_AFTER[marker.charAt(0)], marker.length];
    else for (const name of side ? [side] : (["ours", "theirs", "base"] as const)) sides[name] += line;
  }
  return sides;
}
