import type { Context } from "../model/context.ts";
import { isDisabled, type LockedPackage } from "../model/lockfile.ts";
import { parseManifest, refuseManifest } from "../model/manifest.ts";
import { LOCK_FILE, MANIFEST_FILE, type Project } from "../model/project.ts";
import { decodeToml } from "../model/toml.ts";
import { isSatisfiedBy } from "../resolve/pin.ts";
import { readLock, readProjectFiles } from "./project-files.ts";

export interface ListedPackage {
  locked: LockedPackage;
  /** The manifest's file name for a direct dependency. */
  requiredBy: string[];
  disabled: boolean;
}

/** What the lock says. It reads the two files and nothing else, so it works offline and with an empty cache. */
export function listPackages({ reporter }: Context, project: Project): ListedPackage[] {
  const files = readProjectFiles(project);
  const { dependencies, warnings } = parseManifest(
    decodeToml(files.manifest.bytes ?? Buffer.of(), refuseManifest).text,
  );
  const lock = readLock(files.lock);
  for (const warning of warnings) reporter.warn(warning);

  const declared = new Set(dependencies.map(({ module }) => module));
  const behind = [
    ...dependencies.filter((dependency) => !lock.packages.some((locked) => isSatisfiedBy(dependency, locked))),
    ...lock.packages.filter(({ module, direct }) => direct && declared.size > 0 && !declared.has(module)),
  ];
  if (behind.length > 0) {
    const modules = behind.map(({ module }) => module).join(", ");
    reporter.warn(`${LOCK_FILE} is behind ${MANIFEST_FILE} for ${modules}; run \`agentpack lock\``);
  }
  return lock.packages.map((locked) => ({
    locked,
    requiredBy: declared.has(locked.module) ? [MANIFEST_FILE] : [],
    disabled: isDisabled(lock, locked),
  }));
}
