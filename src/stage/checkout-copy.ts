// For an agent that loads only what lies in the project. The caller holds the project's lock.

import { existsSync, lstatSync, realpathSync, rmdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { sweepDrafts } from "../base/drafts.ts";
import { AgentpackError, hasCode } from "../base/errors.ts";
import { ifExists, listIfExists, readIfExists, unpublishDirectory } from "../base/files.ts";
import { isWithin } from "../base/paths.ts";
import { presenceStamp, type Stamp } from "../base/stamps.ts";
import { leasedGenerations } from "../launch/leases.ts";
import type { CheckoutCopy, PlannedFile } from "../model/plan.ts";
import { findDrift, mendDrift, publishFolder, stampFiles, stampFolders } from "./folder.ts";
import type { Generation, Stage } from "./generation.ts";

/** Says that the folder is ours, and names its generation. */
const MARKER = ".agentpack.json";

/** Makes the copy agree with the generation. Its stamps tell a warm launch that it still does. */
export function applyCheckoutCopy(stage: Stage, generation: Generation, { from, to }: CheckoutCopy): Stamp[] {
  const { workspace } = stage.project;
  const dir = join(workspace, to);
  const content = generation
    .plan()
    .files.flatMap((file) =>
      file.path.startsWith(`${from}/`) ? [{ ...file, path: file.path.slice(from.length + 1) }] : [],
    );
  const stats = ifExists(() => lstatSync(dir));
  const marker = stats?.isDirectory() ? readIfExists(join(dir, MARKER))?.toString() : undefined;
  const name = basename(generation.dir);

  if (content.length === 0 && marker === undefined) return [presenceStamp(dir)];
  requireInside(workspace, dirname(dir));
  if (stats && marker === undefined) {
    throw new AgentpackError("COPY_OCCUPIED", `${dir} was not made by agentpack, which needs that place`, {
      hint: "Move it away, then start again",
    });
  }
  sweepDrafts(dirname(dir));
  const others = [...leasedGenerations(stage.layout.leases)].filter((leased) => leased !== name);
  if (others.some((leased) => marker?.includes(`"${leased}"`))) {
    const { title } = generation.survey.agent;
    stage.context.reporter.warn(
      `${title} is already running here with other items; it may now see this launch's instead`,
    );
  }

  if (content.length === 0) {
    unpublishDirectory(dir);
    removeEmptyFolders(dirname(dir), workspace);
    return [presenceStamp(dir)];
  }
  const files: PlannedFile[] = [
    { path: ".gitignore", content: "*\n" },
    ...content,
    { path: MARKER, content: `${JSON.stringify({ version: 1, generation: name })}\n` },
  ];
  // File by file where there is a copy already, so that an agent which is running on it keeps all that is the same.
  if (stats) mendDrift(dir, files, findDrift(dir, files));
  else publishFolder(dir, files);
  return [...stampFolders(dir, files), ...stampFiles(dir, files)];
}

/** Leaves alone whatever else is in that place. */
export function removeCheckoutCopy(workspace: string, to: string): void {
  const dir = join(workspace, to);
  if (!ifExists(() => lstatSync(dir))?.isDirectory() || !readIfExists(join(dir, MARKER))) return;
  requireInside(workspace, dirname(dir));
  unpublishDirectory(dir);
  removeEmptyFolders(dirname(dir), workspace);
}

/** Whether a launch on this generation makes a copy, or has one to remove. */
export function needsCheckout({ project }: Stage, generation: Generation): boolean {
  const { files, launch } = generation.plan();
  if (!launch.checkoutCopy) return false;
  const { from, to } = launch.checkoutCopy;
  return files.some(({ path }) => path.startsWith(`${from}/`)) || existsSync(join(project.workspace, to, MARKER));
}

/** A repository can hold links, and must not steer our writes with them. */
function requireInside(workspace: string, dir: string): void {
  const real = ifExists(() => realpathSync.native(dir));
  if (real === undefined) requireInside(workspace, dirname(dir));
  else if (!isWithin(realpathSync.native(workspace), real)) {
    throw new AgentpackError("COPY_OCCUPIED", `${dir} leads out of the project, where agentpack puts no copy`, {
      hint: "Replace the link with a folder, then start again",
    });
  }
}

function removeEmptyFolders(dir: string, workspace: string): void {
  if (dir === workspace || listIfExists(dir).length > 0) return;
  try {
    rmdirSync(dir);
  } catch (error) {
    // It is a link, or was filled just now.
    if (hasCode(error, "ENOTDIR", "ENOTEMPTY")) return;
    throw error;
  }
  removeEmptyFolders(dirname(dir), workspace);
}
