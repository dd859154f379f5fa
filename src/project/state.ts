import type { Stamp } from "../base/stamps.ts";
import type { Diagnostic } from "../model/diagnostic.ts";
import type { Lock, ResolvedPackage } from "../model/lock/lockfile.ts";
import type { Manifest } from "../model/manifest/manifest.ts";
import type { Project } from "../model/project.ts";
import type { MergedServer } from "../pipeline/servers/describe.ts";

export interface ProjectState {
  project: Project;
  manifest: Manifest;
  lock: Lock;
  /** The lock as the command found it. */
  previous: Lock;
  /** The packages to stage: the manifest's in its order, then those that they require. No shadowed skill is here. */
  packages: ResolvedPackage[];
  /** Of every mode. `lock.servers` has their records. */
  servers: MergedServer[];
  /** How `lock` differs from the file, one line for each package and server. */
  changes: string[];
  /** About packages that cannot be verified. They have been reported already. */
  warnings: Diagnostic[];
  /** Of the manifest and the lock; after a change, valid once `changeProject` has returned. */
  stamps: Stamp[];
}
