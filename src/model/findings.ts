export const SEVERITIES = ["error", "violation", "warning", "info"] as const;
export type Severity = (typeof SEVERITIES)[number];

/** From the weakest: in the lock, in the plan, reported by the agent. A lower grade never stands in for a higher one. */
export const EVIDENCE = ["unknown", "declared", "generated", "observed"] as const;
export type Evidence = (typeof EVIDENCE)[number];

export type Policy = "local" | "ci";

/** The keys are those of the JSON reports. */
export interface Finding {
  code: string;
  severity: Severity;
  message: string;
  source?: string;
  target?: string;
  winner?: string;
  artifact_id?: string;
  evidence?: Evidence;
  remedy?: string;
  /** `argv` is a command that fixes it. */
  remediation?: { message: string; argv: string[] };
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

export function overallStatus(findings: Finding[]): Status {
  const having = (wanted: Severity) => findings.filter(({ severity }) => severity === wanted);
  if (having("error").length > 0) return "error";
  if (having("violation").some(({ evidence }) => evidence === "unknown")) return "unknown";
  if (having("violation").length > 0) return "violated";
  return having("warning").length > 0 ? "ready_with_warnings" : "ready";
}

/** For what a person may put up with and a gate may not. */
export function severityUnder(policy: Policy): Severity {
  return policy === "ci" ? "violation" : "warning";
}
