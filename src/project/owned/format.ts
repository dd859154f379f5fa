import type { Insertion } from "../../base/edit/text.ts";
import type { PartClaim } from "./claims.ts";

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
