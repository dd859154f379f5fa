import { isWithin } from "../base/paths.ts";
import type { Stamp } from "../base/stamps.ts";

export const MANIFEST_FILE = "agentpack.toml";
export const LOCK_FILE = "pack.lock";
export const CONTRACT_FILE = "contract.json";

export interface Project {
  /** The real path of the folder that holds the manifest and the lock. */
  root: string;
  /** The real path of the checkout that agents work in. */
  workspace: string;
  /** The name or path of the environment, if `--env` or a binding chose the root. */
  environment?: string;
  /** `--strict-external`: nothing may be written into the workspace. */
  isStrict?: boolean;
  /** This project's folder in the home. */
  stateDir: string;
  /** While these hold, a search from the same folder finds this project again. */
  stamps: Stamp[];
}

/** A lock that serves many checkouts must not follow the `.agents` of whichever used it last. */
export function locksOverlay({ root, workspace }: Project): boolean {
  return isWithin(root, workspace) || isWithin(workspace, root);
}
