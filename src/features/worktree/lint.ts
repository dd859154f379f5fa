import { compareUtf8 } from "../../base/text.ts";
import type { WorktreeTool } from "../../model/agent/worktree.ts";
import type { LineDiagnostic } from "../../model/diagnostic.ts";
import { mergeSpecs } from "./merge.ts";
import type { Spec } from "./spec.ts";

/** All findings of the specs and of their merge for each of `tools`, each once and in reading order. */
export function lintSpecs(specs: Spec[], tools: WorktreeTool[]): LineDiagnostic[] {
  const findings = [...specs.flatMap((spec) => spec.findings), ...tools.flatMap((tool) => lintMerge(specs, tool))];
  const rank = ({ location }: LineDiagnostic) => specs.findIndex((spec) => spec.file === location.file);
  return [...new Map(findings.map((finding) => [JSON.stringify(finding), finding])).values()].sort(
    (a, b) => rank(a) - rank(b) || a.location.line - b.location.line || compareUtf8(a.code, b.code),
  );
}

export function describeFinding(finding: LineDiagnostic): string {
  return describeAs(`${finding.severity} ${finding.code}`, finding);
}

/** For the reporter, which says "warning" itself. */
export function describeSpecWarning(warning: LineDiagnostic): string {
  return describeAs(warning.code, warning);
}

export function findingToJson({ code, severity, message, location: { file, line } }: LineDiagnostic) {
  return { code, severity, file, line, message };
}

function describeAs(label: string, { message, location: { file, line } }: LineDiagnostic): string {
  return `${file}:${line}: ${label}: ${message}`.replaceAll("\n", "\\n");
}

function lintMerge(specs: Spec[], tool: WorktreeTool): LineDiagnostic[] {
  const { preparation, settings, replaced } = mergeSpecs(specs, tool.id);
  const rejected = (tool.check?.(preparation) ?? []).flatMap(({ code, message, path: [key, ...below] }) =>
    settings
      .filter((setting) => setting.key === key)
      .map(({ spec, path }): LineDiagnostic => {
        return {
          code,
          severity: "error",
          message,
          location: { file: spec.file, line: spec.lineOf([...path, ...below]) },
        };
      }),
  );
  const overridden = replaced.map(
    ({ setting: { key, spec, path }, by }): LineDiagnostic => ({
      code: "WORKTREE_OVERRIDDEN",
      severity: "warning",
      location: { file: spec.file, line: spec.lineOf(path) },
      message: `\`${key}\` is replaced by ${by.spec.file}, line ${by.spec.lineOf(by.path)}`,
    }),
  );
  return [...rejected, ...overridden];
}
