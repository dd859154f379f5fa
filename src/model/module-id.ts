/** Whether the text names a child of a folder, and nothing else, on every system. A module id is made of these. */
export function isPlainSegment(segment: string): boolean {
  return !/^\.{0,2}$|[\\/\p{Cc}]/u.test(segment);
}

/** A relative folder without `.` and empty segments, or `undefined` if it could lead outside. */
export function innerFolder(path: string): string | undefined {
  const segments = path.split("/").filter((segment) => segment !== "" && segment !== ".");
  return /^(\/|[a-z]:)/i.test(path) || !segments.every(isPlainSegment) ? undefined : segments.join("/");
}

/** A relative folder and those above it, deepest first and ending in "". */
export function selfAndParents(path: string): string[] {
  return path === "" ? [""] : [path, ...selfAndParents(path.slice(0, Math.max(0, path.lastIndexOf("/"))))];
}
