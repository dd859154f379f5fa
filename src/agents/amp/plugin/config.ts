import type { HookTable } from "../../../hooks/table.ts";

/** Lies beside the plugin, and drives it. */
export const CONFIG_FILE = "plugin.json";
/** The built-in mode whose prompt and model a subagent starts from. */
export const SUBAGENT_MODE = "medium";

export interface Config {
  version: 1;
  subagents: SubagentEntry[];
  hooks: HookTable;
}

export interface SubagentEntry {
  name: string;
  description: string;
  instructions: string;
  /** Absent means those of the mode. */
  tools?: string[];
}
