import type { PartClaim } from "./claims.ts";

export interface Insertion {
  offset: number;
  text: string;
}

export function withInsertion(text: string, insertion: Insertion): string {
  return text.slice(0, insertion.offset) + insertion.text + text.slice(insertion.offset);
}

/** One kind of shared file. We only ever insert into it, so nothing of the user's is rewritten. */
export interface Format {
  /** What a file holds before anything is put in it. */
  blank: string;
  /** The file's values. Throws an error that names `file` if it does not parse. */
  parse(text: string, file: string): unknown;
  /** Gives `undefined` if something of the user's is in the way. */
  insert(text: string, part: PartClaim): Insertion | undefined;
  /** For when the inserted text is not there as it was, because the file was reformatted. */
  remove(text: string, part: PartClaim): string;
  /** What stands in the part's place: its value, another, or nothing. */
  find(text: string, part: PartClaim): "ours" | "other" | "absent";
}
