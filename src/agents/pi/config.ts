import type { HookTable } from "../../runtime/hooks/table.ts";

/** Lies beside the extension, and drives it. */
export const CONFIG_FILE = "extension.json";

export interface Config {
  version: 1;
  resources: { skillPaths: string[]; promptPaths: string[] };
  rules: string;
  subagents: SubagentEntry[];
  servers: [name: string, entry: object][];
  hooks: HookTable;
}

export interface SubagentEntry {
  name: string;
  description: string;
  instructions: string;
  /** Absent means pi's usual ones. */
  tools?: string[];
}
