// What the reports of `preflight` and `probe` make of diagnostics: their JSON, one status, and an exit code.
import type { Diagnostic, Severity } from "./diagnostic.ts";

export type Policy = "local" | "ci";

export type Finding = ReturnType<typeof toFinding>;

/** A diagnostic as reports and stored receipts spell it. */
export function toFinding({ code, severity, message, hint, location = {}, fix, evidence, winner }: Diagnostic) {
  return {
    code,
    severity,
    message,
    source: location.file ?? location.package,
    target: location.targets?.[0],
    winner,
    artifact_id: location.item,
    evidence,
    remedy: hint,
    remediation: fix,
  };
}

export const STATUSES = ["error", "unknown", "violated", "ready_with_warnings", "ready"] as const;
export type Status = (typeof STATUSES)[number];

/** 1 is left for unexpected failures, and 2 for input that allows no report. */
export const EXIT_CODES: Record<Status, number> = {
  error: 5,
  unknown: 4,
  violated: 3,
  ready_with_warnings: 0,
  ready: 0,
};

export function overallStatus(findings: Diagnostic[]): Status {
  const having = (wanted: Severity) => findings.filter(({ severity }) => severity === wanted);
  if (having("error").length > 0) return "error";
  if (having("violation").some(({ evidence }) => evidence === "unknown")) return "unknown";
  if (having("violation").length > 0) return "violated";
  return having("warning").length > 0 ? "ready_with_warnings" : "ready";
}

/** For what is only a warning on a developer's machine, and fails a check in CI. */
export function severityUnder(policy: Policy): Severity {
  return policy === "ci" ? "violation" : "warning";
}
