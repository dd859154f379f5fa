import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { AGENTS } from "../agents/registry.ts";
import { hasCode, usageError } from "../base/errors.ts";
import { type Comparison, compareReceipts } from "../features/probe/compare.ts";
import { findReceipt } from "../features/probe/receipts.ts";
import { supportSummary } from "../features/probe/support.ts";
import type { Context } from "../model/context.ts";
import type { Project } from "../model/project.ts";

/** Only an id or `latest` needs the project. */
type FindProject = () => Project;

export function compare(context: Context, project: FindProject, a: string, b: string): Comparison {
  return compareReceipts(findReceipt(context, project, a).receipt, findReceipt(context, project, b).receipt);
}

export function exportSupport(context: Context, project: FindProject, reference: string, output: string) {
  const { receipt } = findReceipt(context, project, reference);
  const summary = supportSummary(
    receipt,
    AGENTS.map(({ id }) => id),
    new Date(),
  );
  const file = resolve(context.cwd, output);
  try {
    writeFileSync(file, `${JSON.stringify(summary, null, 2)}\n`, { mode: 0o600, flag: "wx" });
  } catch (error) {
    if (!hasCode(error, "EEXIST")) throw error;
    throw usageError(`${output} exists already`, "Name another file with --output");
  }
  return { file, summary };
}
