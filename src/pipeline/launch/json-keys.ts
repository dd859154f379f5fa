import { readFileSync } from "node:fs";
import { asRecord } from "../../base/values.ts";

/** For a file that its agent rewrites at every run: only the keys at some places in it count as an input. */
export type KeysStamp = [file: string, places: string[][], keys: string[]];

export function keysIn(file: string, places: string[][]): string[] {
  try {
    const root: unknown = JSON.parse(readFileSync(file, "utf8"));
    return places
      .flatMap((place) => Object.keys(asRecord(place.reduce((value, key) => asRecord(value)[key], root))))
      .sort();
  } catch {
    // What is missing or damaged gives the agent nothing either.
    return [];
  }
}
