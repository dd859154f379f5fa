// Whether what is staged is what the plans call for.
import { basename } from "node:path";
import { messageOf } from "../../base/errors.ts";
import type { Finding } from "../../model/findings.ts";
import { DEFAULT_MODE } from "../../model/manifest/selectors.ts";
import type { Drift } from "../../pipeline/stage/folder.ts";
import type { Generation, Stage } from "../../pipeline/stage/generation.ts";
import { listFolders, readFolderRecord } from "../../pipeline/stage/records.ts";
import { inspectStaging } from "../../pipeline/stage/verify.ts";

const DRIFT_SHOWN = 20;

export function stagingFindings(stage: Stage, generations: Generation[]): Finding[] {
  const { mode } = stage.inventory;
  const argv = ["agentpack", "sync", ...(mode === DEFAULT_MODE ? [] : ["--mode", mode])];
  return inspect(stage, generations).map((finding) => ({ ...finding, remediation: { message: "Stage it", argv } }));
}

export function isSystemError(error: unknown): boolean {
  return error instanceof Error && "syscall" in error;
}

function inspect(stage: Stage, generations: Generation[]): Finding[] {
  try {
    // A generation is compared with the trees that it copies from, so those have to be sound first.
    const ofTrees = inspectStaging(stage, []).drift;
    const drift = ofTrees.length > 0 ? ofTrees : inspectStaging(stage, generations).drift;
    return [...generations.flatMap((generation) => recordFindings(stage, generation)), ...driftFindings(drift)];
  } catch (error) {
    if (!isSystemError(error)) throw error;
    const message = `the staged files cannot be read: ${messageOf(error)}`;
    return [{ code: "STAGING_UNREADABLE", severity: "error", message }];
  }
}

function recordFindings({ layout, inventory }: Stage, { survey, dir }: Generation): Finding[] {
  const target = survey.agent.id;
  const folders = listFolders(layout.generations).filter((name) => name.startsWith(`${target}-`));
  const recorded = folders
    .flatMap((name) => readFolderRecord(layout, name)?.generation ?? [])
    .filter(({ mode }) => mode === inventory.mode);
  if (recorded.some(({ inputs }) => inputs === survey.digest)) return [];
  if (folders.includes(basename(dir))) {
    const message = "its files are staged, but there is no record of what from";
    return [{ code: "STAGING_INPUTS_UNKNOWN", severity: "warning", message, target }];
  }
  if (recorded.length === 0)
    return [{ code: "STAGING_NOT_RECORDED", severity: "warning", message: "nothing is staged yet", target }];
  const message = "its files were staged from other packages, settings or user files";
  return [{ code: "STAGING_INPUTS_STALE", severity: "violation", message, target }];
}

function driftFindings(drift: Drift[]): Finding[] {
  const base = { code: "STAGING_DRIFT", severity: "error" } as const;
  const more = drift.length - DRIFT_SHOWN;
  return [
    ...drift
      .slice(0, DRIFT_SHOWN)
      .map(({ path, state }) => ({ ...base, message: `a staged file is ${state}: ${path}`, source: path })),
    ...(more > 0 ? [{ ...base, message: `staging differs in ${more} more places` }] : []),
  ];
}
