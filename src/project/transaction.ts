import { join } from "node:path";
import { sweepDrafts } from "../base/drafts.ts";
import { withFileLock } from "../base/file-lock.ts";
import type { Context } from "../model/context.ts";
import { LOCK_FILE, MANIFEST_FILE, type Project } from "../model/project.ts";
import { pathHash } from "./bindings.ts";
import { readProjectFiles, replaceFiles } from "./files.ts";
import { nextState, type ProjectChange } from "./next-state.ts";
import { rollBackUnfinishedRestore } from "./restore-journal.ts";
import type { ProjectState } from "./state.ts";
import { refuseDefinitionWrite } from "./strict.ts";

/** The state that the change would lead to. It writes no project file and takes no lock. */
export async function readProject(
  context: Context,
  project: Project,
  change: ProjectChange = {},
  files = readProjectFiles(project),
): Promise<ProjectState> {
  const { state } = await nextState(context, project, files, change);
  return { ...state, stamps: [files.manifest.stamp, files.lock.stamp] };
}

/**
 * Under the project's lock in the home: works out the next state, runs `use`, and only then writes both files. Any
 * failure leaves their old bytes.
 */
export function changeProject<T>(
  context: Context,
  project: Project,
  change: ProjectChange,
  use: (state: ProjectState) => Promise<T> | T,
): Promise<T> {
  return lockProject(context, project, async () => {
    const files = readProjectFiles(project);
    const { state, writes } = await nextState(context, project, files, change);
    if (project.isStrict && writes.length > 0) refuseDefinitionWrite(project);
    const result = await use(state);
    replaceFiles(context.env, writes);
    for (const line of state.changes) context.reporter.info(`${LOCK_FILE}: ${line}`);
    state.stamps.push(files.manifest.stamp, files.lock.stamp);
    return result;
  });
}

/** Several workspaces may share one root, so the lock goes by the root. Take it before any other. */
export function lockProject<T>(context: Context, project: Project, work: () => Promise<T> | T): Promise<T> {
  const { home, reporter } = context;
  const { root } = project;
  const sweepAndWork = () => {
    sweepDrafts(root, (name) => [MANIFEST_FILE, LOCK_FILE].some((file) => name.startsWith(`.${file}.`)));
    rollBackUnfinishedRestore(context, project);
    return work();
  };
  return withFileLock(join(home.state, "locks", `${pathHash(root)}.lock`), sweepAndWork, () =>
    reporter.info("Waiting for another agentpack command in this project"),
  );
}
