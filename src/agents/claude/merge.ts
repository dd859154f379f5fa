// Given one of these flags twice, Claude Code keeps only the second.
import { takeFlag } from "../../base/arguments.ts";
import { AgentpackError } from "../../base/errors.ts";
import { parseJson } from "../../base/json.ts";
import { isRecord } from "../../base/values.ts";
import type { Invocation, MergeContext, Setup } from "../../model/agent/agent.ts";

const SETTINGS = "--settings";
const PROMPT_FILE = "--append-system-prompt-file";
export const MERGED_FLAGS = [SETTINGS, PROMPT_FILE];

export function mergeFlags(invocation: Invocation, _setup: Setup, scratch: MergeContext): Invocation {
  const withSettings = mergeFlag(invocation, SETTINGS, (ours, theirs) => {
    const isInline = theirs.trimStart().startsWith("{");
    const settings = parseJson(isInline ? theirs : scratch.read(theirs, SETTINGS), isInline ? SETTINGS : theirs);
    if (!isRecord(settings)) {
      throw new AgentpackError("INVALID_JSON", `${theirs} does not hold a JSON object`, {
        hint: `Give ${SETTINGS} a settings file`,
      });
    }
    const merged = JSON.stringify(overlay(JSON.parse(scratch.read(ours, SETTINGS)), settings));
    // Settings may hold keys: what came in the arguments stays off the disk, and what came in a file stays out of them.
    return isInline ? merged : scratch.write("settings.json", merged);
  });
  return mergeFlag(withSettings, PROMPT_FILE, (ours, theirs) =>
    scratch.write("prompt.md", `${scratch.read(theirs, PROMPT_FILE)}\n\n${scratch.read(ours, PROMPT_FILE)}`),
  );
}

function mergeFlag(
  invocation: Invocation,
  flag: string,
  combine: (ours: string, theirs: string) => string,
): Invocation {
  const ours = takeFlag(invocation.ours, [flag]);
  const theirs = takeFlag(invocation.theirs, [flag]);
  const [our, their] = [ours.values.at(-1), theirs.values.at(-1)];
  if (our === undefined || their === undefined) return invocation;
  return { ...invocation, ours: [...ours.rest, `${flag}=${combine(our, their)}`], theirs: theirs.rest };
}

/** The user's value wins, and lists are joined. */
function overlay(ours: unknown, theirs: unknown): unknown {
  if (Array.isArray(ours) && Array.isArray(theirs)) return [...theirs, ...ours];
  if (!isRecord(ours) || !isRecord(theirs)) return theirs === undefined ? ours : theirs;
  return {
    ...theirs,
    ...Object.fromEntries(Object.entries(ours).map(([key, value]) => [key, overlay(value, theirs[key])])),
  };
}
