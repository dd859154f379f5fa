// Lets `gc` find the projects that this home has served.

import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { listIfExists } from "../../base/files.ts";
import { readVersioned, writeVersionedCompact } from "../../base/versioned-json.ts";
import type { Home } from "../../model/home.ts";
import type { Project } from "../../model/project.ts";

const FILE = "project.json";

export interface KnownProject extends Project {
  /** `AGENTPACK_STAGING_ROOT` when it was last used. */
  stagingRoot?: string;
}

export function rememberProject({ root, workspace, stateDir }: Project, stagingRoot: string | undefined): void {
  const file = join(stateDir, FILE);
  const known = { root, workspace, ...(stagingRoot !== undefined && { stagingRoot }) };
  if (!isDeepStrictEqual(readVersioned(file), known)) writeVersionedCompact(file, known);
}

export function knownProjects(home: Home): KnownProject[] {
  const projects = join(home.state, "projects");
  return listIfExists(projects).flatMap(({ name }) => {
    const stateDir = join(projects, name);
    const known = readVersioned<Pick<KnownProject, "root" | "workspace" | "stagingRoot">>(join(stateDir, FILE));
    return known ? [{ ...known, stateDir, stamps: [] }] : [];
  });
}
