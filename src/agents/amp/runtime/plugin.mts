// Runs inside Amp in an ejected project, and brings it the hooks and subagents that the file beside it lists.
import { readStagedJson } from "../../../base/staged-json.ts";
import type { Amp } from "../plugin/api.ts";
import { CONFIG_FILE, type Config } from "../plugin/config.ts";
import { offerSubagents } from "../plugin/delegate.ts";
import { connectHooks } from "../plugin/hooks.ts";

export default function agentpack(amp: Amp): void {
  const { hooks, subagents } = readStagedJson<Config>(new URL(CONFIG_FILE, import.meta.url));
  const roles = new Map<string, string>();
  connectHooks(amp, hooks, process.env, roles);
  if (subagents.length > 0) offerSubagents(amp, subagents, roles);
}
