import type { HookTable } from "../../runtime/hooks/table.ts";

/** Drives the extension. It lies one folder above it, since omp would run what is beside it. */
export const CONFIG_FILE = "extension.json";

export interface Config {
  version: 1;
  hooks: HookTable;
  hasServers: boolean;
}
