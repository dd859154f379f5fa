// A receipt is what one probe saw. It lies in the project's folder of the home, with the agent's answers beside it.
import { readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import * as z from "zod/mini";
import { AgentpackError } from "../../base/errors.ts";
import { ifExists, listIfExists, writeFileAtomic } from "../../base/files.ts";
import { sha256 } from "../../base/hash.ts";
import { parseJson } from "../../base/json.ts";
import { compareUtf8 } from "../../base/text.ts";
import { unique } from "../../base/values.ts";
import type { Context } from "../../model/context.ts";
import { type Diagnostic, EVIDENCE, SEVERITIES } from "../../model/diagnostic.ts";
import { STATUSES } from "../../model/findings.ts";
import type { Project } from "../../model/project.ts";
import { DIGESTS, type Identities } from "./identities.ts";

export const MAX_EVIDENCE_BYTES = 2 << 20;
export const CATEGORIES = ["skill", "command", "subagent", "rule", "plugin", "runtime"] as const;
export const SCOPES = ["native_catalog", "controlled_projection", "workspace_session"] as const;
const ID = /^\d{8}T\d{9}Z-[0-9a-f]{6}$/;
const TARGET_KEYS = ["adapter", "adapter_revision", "capability_revision", "executable_identity"] as const;

export type ProbeReceipt = z.infer<ReturnType<typeof receiptSchema>>;
export type Coverage = ProbeReceipt["coverage"][number];
/**
 * `artifact_id` is `<category>:<name>`, by the item's name in agentpack, with no qualifier. The version is the
 * `native_version` of `runtime:<agent>`, in the scope `native_catalog`.
 */
export type Property = ProbeReceipt["properties"][number];

export interface StoredProbeReceipt {
  file: string;
  receipt: ProbeReceipt;
}

/** Gives the receipt only if it may serve as evidence for `identities`. The findings say why it may not. */
export function loadReceipt(
  context: Context,
  project: Project,
  reference: string,
  identities: Identities,
): { receipt?: ProbeReceipt; findings: Diagnostic[] } {
  const agent = identities.target?.adapter;
  const argv = ["agentpack", "probe", "--agent", agent ?? "<agent>"];
  const hint = `Run \`${argv.join(" ")}\`, with the same mode, policy and contract`;
  const refuse = (finding: Diagnostic) => ({
    findings: [{ ...finding, hint, location: { targets: agent ? [agent] : undefined } }],
  });

  let stored: StoredProbeReceipt;
  try {
    stored = findReceipt(context, () => project, reference, agent);
  } catch (error) {
    if (!(error instanceof AgentpackError)) throw error;
    const { code, message } = error;
    if (code !== "RECEIPT_MISSING") return refuse({ code: "RECEIPT_STALE", severity: "error", message });
    return refuse({ code, severity: reference === "latest" ? "warning" : "error", message });
  }

  const { receipt } = stored;
  const subject = `the receipt ${receipt.receipt_id}`;
  if (!succeeded(receipt))
    return refuse({ code: "PROBE_FAILED", severity: "error", message: `${subject} comes from a probe that failed` });
  const differing = differingIdentities(receipt, identities);
  if (differing.length > 0) {
    const message = `${subject} was made for another ${differing.join(", ")}`;
    return refuse({ code: "RECEIPT_STALE", severity: "violation", evidence: "unknown", message });
  }
  const changed = changedEvidence(stored);
  if (changed.length > 0) {
    const message = `the evidence of ${subject} is missing or changed: ${changed.join(", ")}`;
    return refuse({ code: "OBSERVATION_UNAVAILABLE", severity: "error", evidence: "unknown", message });
  }
  return { receipt, findings: [] };
}

/** `reference` is an id, a path or `latest`. A path needs no project. */
export function findReceipt(
  context: Context,
  project: () => Project,
  reference: string,
  agent?: string,
): StoredProbeReceipt {
  if (reference !== "latest") {
    const isId = ID.test(reference);
    return readReceipt(isId ? join(receiptsDir(project()), `${reference}.json`) : resolve(context.cwd, reference));
  }
  const dir = receiptsDir(project());
  const names = listIfExists(dir).flatMap(({ name }) => (ID.test(name.replace(/\.json$/, "")) ? [name] : []));
  for (const name of names.filter((name) => name.endsWith(".json")).sort((a, b) => compareUtf8(b, a))) {
    const stored = readReceipt(join(dir, name));
    if (succeeded(stored.receipt) && (!agent || stored.receipt.target.adapter === agent)) return stored;
  }
  throw missing(`this project has no receipt of a successful probe${agent ? ` of ${agent}` : ""}`);
}

/** Ids sort by time. */
export function receiptIdAt(time: Date): string {
  return `${time.toISOString().replace(/[-:.]/g, "")}-${crypto.randomUUID().slice(0, 6)}`;
}

/** `evidence` holds the files by their `evidence_ref`. They are written first, so no receipt is without them. */
export function saveReceipt(project: Project, receipt: ProbeReceipt, evidence: Map<string, string>): string {
  const dir = receiptsDir(project);
  const file = join(dir, `${receipt.receipt_id}.json`);
  for (const [ref, text] of evidence) writeFileAtomic(join(dir, ref), text, { mode: 0o600 });
  writeFileAtomic(file, `${JSON.stringify(receipt, null, 2)}\n`, { mode: 0o600 });
  return file;
}

export function succeeded({ termination }: ProbeReceipt): boolean {
  return termination.status === "completed";
}

export function differingIdentities(a: Identities, b: Identities): string[] {
  return [
    ...(["mode", ...DIGESTS] as const).filter((key) => a[key] !== b[key]),
    ...TARGET_KEYS.filter((key) => a.target?.[key] !== b.target?.[key]),
  ];
}

function receiptsDir({ stateDir }: Project): string {
  return join(stateDir, "probe-receipts");
}

function readReceipt(file: string): StoredProbeReceipt {
  if (!ifExists(() => statSync(file))?.isFile()) throw missing(`there is no receipt at ${file}`);
  const { data } = receiptSchema().safeParse(parseJson(readFileSync(file), file));
  if (data) return { file, receipt: data };
  throw new AgentpackError("RECEIPT_INVALID", `${file} is not a receipt that this agentpack can read`, {
    hint: "Run `agentpack probe --agent <agent>` to make a new one",
    exitCode: 2,
  });
}

function missing(message: string): AgentpackError {
  return new AgentpackError("RECEIPT_MISSING", message, {
    hint: "Run `agentpack probe --agent <agent>` to make one",
    exitCode: 2,
  });
}

function changedEvidence({ file, receipt }: StoredProbeReceipt): string[] {
  const refs = unique(receipt.properties.map(({ evidence_ref }) => evidence_ref));
  return refs.filter((ref) => {
    const path = join(dirname(file), ref);
    const stats = ifExists(() => statSync(path));
    if (!stats?.isFile() || stats.size > MAX_EVIDENCE_BYTES) return true;
    const digest = `sha256:${sha256(readFileSync(path))}`;
    return receipt.properties.some(
      ({ evidence_ref, evidence_digest }) => evidence_ref === ref && evidence_digest !== digest,
    );
  });
}

function receiptSchema() {
  const text = z.string();
  const where = { category: z.enum(CATEGORIES), scope: z.enum(SCOPES) };
  return z.object({
    schema_version: z.literal(1),
    phase: z.literal("probe"),
    receipt_id: text,
    created_at: text,
    mode: text,
    source_id: text,
    lock_digest: text,
    workspace_digest: text,
    generation_id: text,
    policy_digest: text,
    target: z.object({
      adapter: text,
      adapter_revision: text,
      capability_revision: text,
      executable_identity: z.nullable(text),
      native_version: z.nullable(text),
    }),
    coverage: z.array(z.object({ ...where, completeness: z.enum(["complete", "partial", "none"]), reason: text })),
    properties: z.array(
      z.object({
        ...where,
        artifact_id: text,
        property: z.enum(["presence", "winner", "native_version"]),
        value: z.union([text, z.boolean()]),
        evidence: z.literal("observed"),
        method: text,
        /** Relative to the receipt's folder, and inside it. */
        evidence_ref: text.check(z.regex(/^\w[\w-]*\/\w[\w.-]*$/)),
        evidence_digest: text,
      }),
    ),
    effects: z.object({ model_calls: z.number(), network: text, write_scope: z.array(text) }),
    termination: z.object({
      status: z.enum(["completed", "failed", "cancelled", "timed_out"]),
      native_exit_code: z.nullable(z.number()),
    }),
    findings: z.array(
      z.object({
        code: text,
        severity: z.enum(SEVERITIES),
        message: text,
        target: z.optional(text),
        winner: z.optional(text),
        artifact_id: z.optional(text),
        evidence: z.optional(z.enum(EVIDENCE)),
        remedy: z.optional(text),
      }),
    ),
    overall_status: z.enum(STATUSES),
  });
}
