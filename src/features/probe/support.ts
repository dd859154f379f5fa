import type { ProbeReceipt } from "./receipts.ts";

/** Built from an allow-list. Each value is one of a fixed set, or is cut out of its field by a pattern. */
export function supportSummary(receipt: ProbeReceipt, agents: string[], now: Date) {
  const { target, coverage, findings, properties } = receipt;
  const digits = (digest: string, count: number) => /:([0-9a-f]{64})$/.exec(digest)?.[1]?.slice(0, count) ?? null;
  return {
    schema_version: 1,
    exported_at: now.toISOString(),
    adapter: agents.find((id) => id === target.adapter) ?? null,
    native_version: /^\d+\.\d+\.\d+/.exec(target.native_version ?? "")?.[0] ?? null,
    source_id: digits(receipt.source_id, 16),
    lock_digest: digits(receipt.lock_digest, 24),
    overall_status: receipt.overall_status,
    coverage: coverage.map(({ category, scope, completeness }) => ({ category, scope, completeness })),
    findings: findings.map(({ code, severity, evidence }) => ({
      code: /^[A-Z]+(_[A-Z]+)+$/.test(code) ? code : null,
      severity,
      evidence: evidence ?? null,
    })),
    properties: properties.map(({ category, scope, property, evidence }) => ({ category, scope, property, evidence })),
  };
}
