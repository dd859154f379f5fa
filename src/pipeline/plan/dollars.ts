// For agents that expand `$NAME` in a server's definition as well as `${NAME}`.
import { replaceReferences } from "../../model/package/variables.ts";

export function hasBareDollar(text: string): boolean {
  return replaceReferences(text, ({ fallback = "" }) => fallback).includes("$");
}

/** Keeps a `$` in one of our own paths: it is written as the default of a variable that nobody sets. */
export function escapeDollars(text: string): string {
  return text.replace(/\$(?=\w)/g, () => "${AGENTPACK_NEVER_SET:-$}");
}
