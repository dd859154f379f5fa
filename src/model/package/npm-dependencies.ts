import type { LockedServer } from "../lock/schema.ts";

/** The libraries that a package's own `package.json` asks for. It has either `tree` or `problem`. */
export interface NpmDependencies {
  /** The keys of its `dependencies`. */
  names: string[];
  lockfile?: string;
  /** All that is needed in production, sorted by path. No entry names a host. */
  tree?: NonNullable<LockedServer["tree"]>;
  /** One sentence on why they cannot be installed, with the remedy. */
  problem?: string;
}
