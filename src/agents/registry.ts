import { usageError } from "../base/errors.ts";
import type { Agent } from "../model/agent/agent.ts";
import type { WorktreeTool } from "../model/agent/worktree.ts";
import { agy } from "./agy/index.ts";
import { amp } from "./amp/index.ts";
import { claude } from "./claude/index.ts";
import { codex } from "./codex/index.ts";
import { copilot } from "./copilot/index.ts";
import { cursor } from "./cursor/index.ts";
import { gemini } from "./gemini/index.ts";
import { grok } from "./grok/index.ts";
import { omp } from "./omp/index.ts";
import { opencode } from "./opencode/index.ts";
import { pi } from "./pi/index.ts";

export const AGENTS: Agent[] = [claude, codex, opencode, copilot, gemini, grok, pi, omp, cursor, agy, amp];

/** Those of `loadWorktreeTools`, without loading them. */
export function worktreeToolIds(): string[] {
  return [...AGENTS.flatMap(({ id, worktree }) => (worktree ? id : [])), "openhands"];
}

export async function loadWorktreeTools(): Promise<WorktreeTool[]> {
  const tools = await Promise.all(AGENTS.flatMap((agent) => agent.worktree?.() ?? []));
  return [...tools, (await import("./openhands/worktree.ts")).openhandsWorktree];
}

export function findAgentByName(name: string): Agent | undefined {
  return AGENTS.find((agent) => agent.id === name || agent.aliases?.includes(name));
}

export function requireAgent(name: string): Agent {
  const agent = findAgentByName(name);
  if (!agent) throw usageError(`there is no agent \`${name}\``, `Use one of: ${AGENTS.map(({ id }) => id).join(", ")}`);
  return agent;
}
