import { compareUtf8 } from "../../base/text.ts";
import { unique } from "../../base/values.ts";
import { DIGESTS } from "./identities.ts";
import { type ProbeReceipt, succeeded } from "./receipts.ts";

type Value = string | boolean | null;

export interface Difference {
  name: string;
  a: Value;
  b: Value;
}

export interface Comparison {
  schema_version: 1;
  a: string;
  b: string;
  comparable: boolean;
  /** Why a difference need not come from the configuration. */
  reasons: string[];
  identities: Difference[];
  coverage: Difference[];
  properties: Difference[];
}

export function compareReceipts(a: ProbeReceipt, b: ProbeReceipt): Comparison {
  const agentOf = ({ target }: ProbeReceipt) => `${target.adapter} ${target.native_version ?? "of an unknown version"}`;
  const reasons = [
    ...[a, b].filter((receipt) => !succeeded(receipt)).map(({ receipt_id }) => `the probe ${receipt_id} failed`),
    ...(agentOf(a) === agentOf(b) ? [] : [`one receipt is for ${agentOf(a)}, the other for ${agentOf(b)}`]),
  ];
  const differences = (entriesOf: (receipt: ProbeReceipt) => [string, Value][]): Difference[] => {
    const [left, right] = [new Map(entriesOf(a)), new Map(entriesOf(b))];
    return unique([...left.keys(), ...right.keys()])
      .sort(compareUtf8)
      .map((name) => ({ name, a: left.get(name) ?? null, b: right.get(name) ?? null }))
      .filter((entry) => entry.a !== entry.b);
  };
  return {
    schema_version: 1,
    a: a.receipt_id,
    b: b.receipt_id,
    comparable: reasons.length === 0,
    reasons: unique(reasons),
    identities: differences((receipt) => [
      ...(["mode", ...DIGESTS] as const).map((key): [string, Value] => [key, receipt[key]]),
      ...Object.entries(receipt.target),
    ]),
    coverage: differences(({ coverage }) =>
      coverage.map(({ scope, category, completeness }) => [`${scope} ${category}`, completeness]),
    ),
    properties: differences(({ properties }) =>
      properties.map(({ scope, artifact_id, property, value }) => [`${scope} ${artifact_id} ${property}`, value]),
    ),
  };
}
