import type { HookCall, Verdict } from "./call.ts";
import { onlyReads, simpleCommands } from "./shell-commands.ts";
import type { Fence } from "./table.ts";
import { mayMatch, surelyMatches } from "./tool-patterns.ts";

/** Denies a subagent a tool that its definition does not give it. */
export function checkFences(fences: Fence[], call: HookCall, projectDir: string): Verdict {
  const fence = fences.find(({ subagent }) => subagent === call.agent_type);
  if (!fence || call.hook_event_name !== "PreToolUse" || isInside(fence, call, projectDir)) return {};
  const wayOut =
    call.tool_name === "Bash" && fence.readsThroughShell ? " except for plain commands that only read" : "";
  return {
    decision: "deny",
    reason: `The subagent ${fence.subagent} may not use ${call.tool_name} like this${wayOut}.`,
  };
}

function isInside({ allowed, denied, readsThroughShell }: Fence, call: HookCall, projectDir: string): boolean {
  const reads =
    readsThroughShell &&
    call.tool_name === "Bash" &&
    simpleCommands(String(call.tool_input?.command))?.every(onlyReads);
  if (denied.some((pattern) => !(reads && pattern.subject === undefined) && mayMatch(pattern, call, projectDir)))
    return false;
  return reads || !allowed || surelyMatches(allowed, call, projectDir);
}
