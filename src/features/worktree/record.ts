// What `worktree sync` wrote for each tool. It is committed, so it is read as a stranger's text.
import { join } from "node:path";
import * as z from "zod/mini";
import { AgentpackError } from "../../base/errors.ts";
import { readIfExists } from "../../base/files.ts";
import { parseJson } from "../../base/json.ts";
import { asRecord, mapValues } from "../../base/values.ts";
import { PROJECT_SPECS } from "../../model/agent/worktree.ts";
import type { OwnedEntries } from "../../project/owned/claims.ts";
import { recoverRecord, settle } from "../../project/owned/recovery.ts";
import { ownedEntriesShape } from "../../project/owned/schema.ts";

export const RECORD_FILE = `${PROJECT_SPECS}/.generated.json`;

export type Generated = Record<string, OwnedEntries>;

export function readGenerated(workspace: string): Generated {
  return readRecord(workspace, RECORD_FILE) ?? {};
}

export function recoverGenerated(workspace: string): void {
  recoverRecord<Generated>(workspace, {
    file: RECORD_FILE,
    read: readRecord,
    ownedEntriesIn: Object.values,
    merge: (last = {}, pending) =>
      formatGenerated(mapValues({ ...last, ...pending }, (_, tool) => settle(workspace, last[tool], pending[tool]))),
  });
}

function readRecord(workspace: string, file: string): Generated | undefined {
  const bytes = readIfExists(join(workspace, file));
  if (!bytes) return undefined;
  const document = parseJson(bytes, file);
  if (Number(asRecord(document).version) > 1) {
    throw new AgentpackError("WORKTREE_TOO_NEW", `${file} was written by a newer agentpack`, {
      hint: "Upgrade agentpack",
    });
  }
  const tools = z.record(z.string(), z.object(ownedEntriesShape()));
  const { data } = z.object({ version: z.literal(1), tools }).safeParse(document);
  if (data) return data.tools;
  throw new AgentpackError("WORKTREE_RECORD_INVALID", `${file} is damaged`, {
    hint: "Restore it from version control, or delete it: `agentpack worktree sync` then adopts the files that match the specs",
  });
}

export function formatGenerated(tools: Generated): string {
  return `${JSON.stringify({ version: 1, tools }, null, 2)}\n`;
}
