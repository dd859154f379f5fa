// Codex merges tables that are set twice and lets a later string replace an earlier one. Neither is what a user
// wants when one of the two is ours.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { takeFlag } from "../../base/arguments.ts";
import { asRecord, asString } from "../../base/values.ts";
import type { Invocation, MergeContext } from "../../model/agent/agent.ts";
import { INSTRUCTIONS, override, readConfig } from "./config.ts";
import type { CodexSetup } from "./survey.ts";

const CONFIG_FLAGS = ["-c", "--config"];
export const OVERLAPPING_ARGUMENT = `^(-c=?|--config=)?\\s*(${INSTRUCTIONS}\\s*=|mcp_servers\\.)|^-p|^--profile(=|$)`;

export function mergeOverrides(invocation: Invocation, setup: CodexSetup, scratch: MergeContext): Invocation {
  const args = invocation.theirs.map((arg) => arg.replace(/^-c(?=[a-z_.]+\s*=)/, "-c="));
  const profile = readProfile(args, setup, scratch);
  const isInstructions = (setting: string) => keyOf(setting) === INSTRUCTIONS;
  const theirs = takeFlag(args, CONFIG_FLAGS, isInstructions);
  const instructions = theirs.values.map(stringOf).at(-1) ?? asString(profile[INSTRUCTIONS]);

  // A server that the user defines anew is theirs alone; one that they only adjust is still ours.
  const defined = takeFlag(args, CONFIG_FLAGS).values.map(
    (setting) => /^(mcp_servers\.[\w-]+)(\.command|\.url)?$/.exec(keyOf(setting))?.[1],
  );
  const theirServers = [...defined, ...Object.keys(asRecord(profile.mcp_servers)).map((name) => `mcp_servers.${name}`)];
  const withoutClashes = takeFlag(invocation.ours, CONFIG_FLAGS, (setting) =>
    theirServers.includes(keyOf(setting)),
  ).rest;

  const ours = takeFlag(withoutClashes, CONFIG_FLAGS, isInstructions);
  const [planned] = ours.values.map(stringOf);
  if (planned === undefined || instructions === undefined) return { ...invocation, ours: withoutClashes };
  const rules = planned.slice(setup.instructions?.length ?? 0).trimStart();
  return {
    ...invocation,
    ours: [...ours.rest, ...override(INSTRUCTIONS, `${instructions}\n\n${rules}`)],
    theirs: theirs.rest,
  };
}

function readProfile(args: string[], { home }: CodexSetup, scratch: MergeContext): Record<string, unknown> {
  const spelledOut = args.map((arg) => arg.replace(/^-p(?=[\w-]+$)/, "-p="));
  const name = takeFlag(spelledOut, ["-p", "--profile"]).values.at(-1);
  const file = join(home, `${name}.config.toml`);
  return name !== undefined && existsSync(file) ? readConfig(scratch.read(file, "--profile")) : {};
}

function keyOf(setting: string): string {
  return setting.replace(/=.*/s, "").trim();
}

/** As Codex reads it: TOML if it parses, else the text as it is. */
function stringOf(setting: string): string {
  const text = setting.slice(setting.indexOf("=") + 1).trim();
  return asString(readConfig(`value = ${text}`).value) ?? text;
}
