// What `worktree sync` wrote for each tool. It is committed, so it is read as a stranger's text.
import { join } from "node:path";
import * as z from "zod/mini";
import { AgentpackError } from "../base/errors.ts";
import { readIfExists } from "../base/files.ts";
import { parseJson } from "../base/json.ts";
import { asRecord } from "../base/values.ts";
import { PROJECT_SPECS } from "../model/worktree.ts";
import type { Holdings } from "../owned/claims.ts";
import { holdingsShape } from "../owned/schema.ts";

export const RECORD_FILE = `${PROJECT_SPECS}/.generated.json`;

export type Generated = Record<string, Holdings>;

export function readGenerated(workspace: string): Generated {
  const bytes = readIfExists(join(workspace, RECORD_FILE));
  if (!bytes) return {};
  const document = parseJson(bytes, RECORD_FILE);
  if (Number(asRecord(document).version) > 1) {
    throw new AgentpackError("WORKTREE_TOO_NEW", `${RECORD_FILE} was written by a newer agentpack`, {
      hint: "Upgrade agentpack",
    });
  }
  const tools = z.record(z.string(), z.object(holdingsShape()));
  const { data } = z.object({ version: z.literal(1), tools }).safeParse(document);
  if (data) return data.tools;
  throw new AgentpackError("WORKTREE_RECORD_INVALID", `${RECORD_FILE} is damaged`, {
    hint: "Restore it from version control, or delete it: files that are still current are then taken over again",
  });
}

export function formatGenerated(tools: Generated): string {
  return `${JSON.stringify({ version: 1, tools }, null, 2)}\n`;
}
