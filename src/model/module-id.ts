/** Whether the text names a child of a folder, and nothing else, on every system. A module id is made of these. */
export function isPlainSegment(segment: string): boolean {
  return !/^\.{0,2}$|[\\/\p{Cc}]/u.test(segment);
}
