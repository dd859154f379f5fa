// Given one of these flags, Amp would look at nothing of ours in its place.
import { resolve } from "node:path";
import { takeFlag } from "../../base/arguments.ts";
import { AgentpackError } from "../../base/errors.ts";
import { parseJson } from "../../base/json.ts";
import { isRecord } from "../../base/values.ts";
import type { Invocation, MergeContext, Setup } from "../../model/agent/agent.ts";
import { ADDITIONS_VARIABLE, SERVERS_FLAG } from "./plan.ts";
import { type Additions, outlineOf, privateSettings, SETTINGS_VARIABLE } from "./settings.ts";

const SETTINGS_FLAG = "--settings-file";
export const OVERLAPPING_ARGUMENT = `^(${SETTINGS_FLAG}|${SERVERS_FLAG})(=|$)|^mcp$`;
/** After `mcp`, these save every server that Amp knows to the user's settings, those of the flag included. */
const SAVES_SERVERS = ["add", "approve", "remove"];

export function mergeFlags(invocation: Invocation, _setup: Setup, scratch: MergeContext): Invocation {
  const { values, rest } = takeFlag(invocation.theirs, [SETTINGS_FLAG]);
  const named = values.at(-1);
  if (named === undefined) return mergeServers(invocation, [], scratch);

  const outline = outlineOf(scratch.read(named, SETTINGS_FLAG));
  if (!outline) throw invalid(SETTINGS_FLAG, "valid settings");
  const file = resolve(scratch.cwd, named);
  const additions = JSON.parse(scratch.read(invocation.env[ADDITIONS_VARIABLE] ?? "", ADDITIONS_VARIABLE)) as Additions;
  const home = privateSettings(file, outline, additions);
  const env = { ...invocation.env, [SETTINGS_VARIABLE]: file };
  return mergeServers({ ...invocation, theirs: rest, env, home }, outline.servers, scratch);
}

/** The user's server of a name wins, also one in `taken`, which the flag's would beat. */
function mergeServers(invocation: Invocation, taken: string[], scratch: MergeContext): Invocation {
  const ours = takeFlag(invocation.ours, [SERVERS_FLAG]);
  const theirs = takeFlag(invocation.theirs, [SERVERS_FLAG]);
  const [our, their = "{}"] = [ours.values.at(-1), theirs.values.at(-1)];
  const savesServers = theirs.rest.some(
    (word, index) => word === "mcp" && SAVES_SERVERS.includes(theirs.rest[index + 1] ?? ""),
  );
  if (our === undefined || savesServers) return { ...invocation, ours: ours.rest };
  const kept = Object.entries(serversIn(our, scratch)).filter(([name]) => !taken.includes(name));
  const merged = JSON.stringify({ ...Object.fromEntries(kept), ...serversIn(their, scratch) });
  // Our servers may hold keys, so they stay out of the arguments even where the user's came inline.
  const value = scratch.write("mcp.json", merged);
  return { ...invocation, ours: [...ours.rest, SERVERS_FLAG, value], theirs: theirs.rest };
}

function serversIn(value: string, scratch: MergeContext): Record<string, unknown> {
  const servers = parseJson(
    value.trimStart().startsWith("{") ? value : scratch.read(value, SERVERS_FLAG),
    SERVERS_FLAG,
  );
  if (!isRecord(servers)) throw invalid(SERVERS_FLAG, "a JSON object");
  return servers;
}

function invalid(flag: string, expected: string): AgentpackError {
  return new AgentpackError("INVALID_JSON", `the file of ${flag} does not hold ${expected}`, {
    hint: "Correct the file",
  });
}
