import type { HookTable } from "../../../runtime/hooks/table.ts";

/** Lies beside the plugin, and drives it. */
export const CONFIG_FILE = "plugin.json";
/** The built-in mode whose prompt and model a subagent starts from. */
export const SUBAGENT_MODE = "medium";

export interface Config {
  version: 1;
  subagents: SubagentEntry[];
  hooks: HookTable;
}

/** What a built plugin's `index.js` is told. */
export interface BuiltConfig {
  version: 1;
  name: string;
  /** From the plugin's folder. */
  skills: string[];
  hooks: HookTable;
}

export interface SubagentEntry {
  name: string;
  description: string;
  instructions: string;
  /** Absent means those of the mode. */
  tools?: string[];
}
