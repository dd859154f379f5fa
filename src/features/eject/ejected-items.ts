import { join } from "node:path";
import { parseJson } from "../../base/json.ts";
import { EJECT_RECORD } from "../../base/staged-json.ts";
import { asRecord } from "../../base/values.ts";
import type { TrackedReads } from "../../model/agent/agent.ts";
import type { Kind } from "../../model/package/items.ts";

/** For a survey: of the names in the project's files, the user's own. A launch can then bring the ejected ones too. */
export function withoutEjected(reads: TrackedReads, agent: string, kind: Kind, names: string[]): string[] {
  const record = parseJson(reads.text(join(reads.workspace, EJECT_RECORD)) ?? "{}", EJECT_RECORD);
  const ejected = [asRecord(asRecord(record).agents)[agent]].flat();
  return names.filter((name) => !ejected.includes(`${kind}:${name}`));
}
