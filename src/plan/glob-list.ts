import { unique } from "../base/values.ts";
import { anchorGlob } from "./rules.ts";

const CHOICE = /\{([^{}]*,[^{}]*)\}/;
const MOST_GLOBS = 500;

/** A rule's globs for an agent that splits them at commas, and so cannot take `{a,b}`. */
export function commaSeparatedGlobs(globs: string[]): string {
  const spelledOut = [...globs];
  for (let index = 0; index < spelledOut.length && spelledOut.length < MOST_GLOBS; ) {
    const glob = spelledOut[index] ?? "";
    const choices = CHOICE.exec(glob)?.[1]?.split(",");
    if (choices) spelledOut.splice(index, 1, ...choices.map((choice) => glob.replace(CHOICE, () => choice)));
    else index++;
  }
  return unique(spelledOut.map((glob) => anchorGlob(glob).replace(/[,\r\n]/g, "?"))).join(",");
}
