import type { Context } from "../model/context.ts";
import type { Project } from "../model/project.ts";
import { type ProjectState, withProject } from "./project.ts";

/** Brings the lock in line with the manifest, and stages nothing. */
export function lockPackages(
  context: Context,
  project: Project,
  { update }: { update?: boolean },
): Promise<ProjectState> {
  const change = { relock: true, replaceUnreadableLock: true, move: update ? "all" : undefined } as const;
  return withProject(context, project, change, (state) => state);
}
