// Some agents ignore the context that a hook adds at one event. It waits in a file for an event at which they listen.

import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Env } from "../../base/env.ts";
import { hasCode } from "../../base/errors.ts";
import { renamePath } from "../../base/files.ts";
import { combineVerdicts, type HookCall, isToolEvent, textForModel, type Verdict } from "./call.ts";
import { conversationFile } from "./scoped-rules.ts";
import type { HookTable } from "./table.ts";

export function relayContext(table: HookTable, call: HookCall, verdict: Verdict, env: Env): Verdict {
  const event = call.hook_event_name;
  const fileOf = (from: string) => conversationFile(call, `held.${table.owner ?? ""}.${from}`, env);
  const isStopped = verdict.halt || (verdict.decision === "deny" && !event.startsWith("PostTool"));
  if (!table.relays || isStopped) return verdict;

  const due = table.relays.filter(([, to]) => to === event).map(([from]) => ({ context: take(fileOf(from)) }));
  const combined = combineVerdicts([...due, verdict]);
  // After a tool, an objection is feedback for the model, and has to wait like any other.
  const held = textForModel(combined);
  if (!held || !table.relays.some(([from]) => from === event)) return combined;

  mkdirSync(dirname(fileOf(event)), { recursive: true, mode: 0o700 });
  // Tools run side by side, while a new prompt outdates what was said about the last.
  writeFileSync(fileOf(event), `${held}\n\n`, { flag: isToolEvent(event) ? "a" : "w", mode: 0o600 });
  return { ...combined, context: undefined };
}

/** Of several processes that ask at once, one gets the text. */
function take(file: string): string | undefined {
  const taken = `${file}.${process.pid}`;
  try {
    renamePath(file, taken);
  } catch (error) {
    if (hasCode(error, "ENOENT", "EACCES", "ENOTDIR")) return undefined;
    throw error;
  }
  const text = readFileSync(taken, "utf8");
  rmSync(taken);
  return text.trim();
}
