import { unique } from "../../base/values.ts";
import { spellOut } from "../../model/package/globs.ts";
import { anchorGlob } from "./rules.ts";

/** A rule's globs for an agent that splits them at commas, and so cannot take `{a,b}`. */
export function commaSeparatedGlobs(globs: string[]): string {
  return unique(spellOut(globs).map((glob) => anchorGlob(glob).replace(/[,\r\n]/g, "?"))).join(",");
}
