import { compareUtf8 } from "../../base/text.ts";
import type { WorktreeFinding, WorktreeTool } from "../../model/agent/worktree.ts";
import { mergeSpecs } from "./merge.ts";
import type { Spec } from "./spec.ts";

/** All findings of the specs and of their merge for each of `tools`, each once and in reading order. */
export function lintSpecs(specs: Spec[], tools: WorktreeTool[]): WorktreeFinding[] {
  const findings = [...specs.flatMap((spec) => spec.findings), ...tools.flatMap((tool) => lintMerge(specs, tool))];
  const rank = ({ file }: WorktreeFinding) => specs.findIndex((spec) => spec.file === file);
  return [...new Map(findings.map((finding) => [JSON.stringify(finding), finding])).values()].sort(
    (a, b) => rank(a) - rank(b) || a.line - b.line || compareUtf8(a.code, b.code),
  );
}

export function describeFinding({ file, line, severity, code, message }: WorktreeFinding): string {
  return `${file}:${line}: ${severity} ${code}: ${message}`.replaceAll("\n", "\\n");
}

function lintMerge(specs: Spec[], tool: WorktreeTool): WorktreeFinding[] {
  const { preparation, settings, replaced } = mergeSpecs(specs, tool.id);
  const rejected = (tool.check?.(preparation) ?? []).flatMap(({ code, message, path: [key, ...below] }) =>
    settings
      .filter((setting) => setting.key === key)
      .map(({ spec, path }): WorktreeFinding => {
        return { code, severity: "error", file: spec.file, line: spec.lineOf([...path, ...below]), message };
      }),
  );
  const overridden = replaced.map(
    ({ setting: { key, spec, path }, by }): WorktreeFinding => ({
      code: "WORKTREE_OVERRIDDEN",
      severity: "warning",
      file: spec.file,
      line: spec.lineOf(path),
      message: `\`${key}\` is replaced by ${by.spec.file}, line ${by.spec.lineOf(by.path)}`,
    }),
  );
  return [...rejected, ...overridden];
}
