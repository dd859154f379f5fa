import { isDeepStrictEqual } from "node:util";

/** Equal as data, whatever their prototypes and undefined keys. */
export function isSameValue(a: unknown, b: unknown): boolean {
  return isDeepStrictEqual(JSON.parse(JSON.stringify([a])), JSON.parse(JSON.stringify([b])));
}
