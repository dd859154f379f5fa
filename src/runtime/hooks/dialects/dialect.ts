import { asRecord, asString } from "../../../base/values.ts";
import type { HookCall, HookEvent, Verdict } from "../call.ts";
import type { Script } from "../table.ts";

/** One way of writing hooks: what its scripts are told, and what their answers mean. */
export interface Dialect {
  /** The neutral event for one of its own, and the tools that this implies. */
  trigger(name: string): Trigger | undefined;
  /** The neutral tools that a matcher can match, or `undefined` if that cannot be listed. */
  toolsOf(matcher: string): string[] | undefined;
  matches(script: Script, call: HookCall): boolean;
  encode(script: Script, call: HookCall, projectDir: string): unknown;
  decode(script: Script, output: Output): Verdict;
}

export interface Trigger {
  event: HookEvent;
  /** `mcp__` stands for every server's tools. */
  tools?: string[];
}

export interface Output {
  exitCode: number;
  stdout: string;
  stderr: string;
}

/** The JSON object that a script printed. Log lines before it must not hide a deny. */
export function parseAnswer(stdout: string): Record<string, unknown> | undefined {
  const text = stdout.trim();
  for (const candidate of [text, text.slice(text.lastIndexOf("\n{") + 1)]) {
    if (!candidate.startsWith("{")) continue;
    try {
      return asRecord(JSON.parse(candidate));
    } catch {
      // Plain text that happens to start with a brace.
    }
  }
  return undefined;
}

/** The context in an answer. A script may print any host's shape, or several that say the same, so one is taken. */
export function contextIn(answer: Record<string, unknown>, own?: unknown): string | undefined {
  const shapes = [
    own,
    asRecord(answer.hookSpecificOutput).additionalContext,
    answer.additionalContext,
    answer.additional_context,
  ];
  return shapes.map(asString).find(Boolean);
}

/** The names in a matcher that is a plain list, such as `Edit|Write` or `^(Edit|Write)$`. */
export function listedNames(matcher: string): string[] | undefined {
  const list = /^\^\(?(?:\?:)?([\w|:-]+?)\)?\$$/.exec(matcher)?.[1] ?? matcher;
  return /^[\w|,: -]+$/.test(list) ? list.split(/[|,]/).map((name) => name.trim()) : undefined;
}

export function matchesAll(matcher: string | undefined): matcher is undefined | "" | "*" | ".*" {
  return !matcher || matcher === "*" || matcher === ".*";
}

export function matchesName(matcher: string | undefined, names: string[]): boolean {
  if (matchesAll(matcher)) return true;
  const listed = listedNames(matcher);
  return names.some((name) => (listed ? listed.includes(name) : matchesPattern(matcher, name)));
}

export function matchesPattern(pattern: string, text: string): boolean {
  try {
    return new RegExp(pattern).test(text);
  } catch {
    return text.includes(pattern);
  }
}

/** What a matcher is held against at events that concern no tool. Where there is nothing, it does not apply. */
export function matchesOccasion(matcher: string | undefined, call: HookCall): boolean {
  const key = OCCASION_KEYS[call.hook_event_name];
  const occasion = key && call[key];
  return typeof occasion !== "string" || matchesName(matcher, [occasion, occasion.replace(/^.*:/, "")]);
}

const OCCASION_KEYS: Partial<Record<HookEvent, string>> = {
  SessionStart: "source",
  SessionEnd: "reason",
  SubagentStart: "agent_type",
  SubagentStop: "agent_type",
  PreCompact: "trigger",
  PostCompact: "trigger",
  Notification: "notification_type",
};

export function textOf(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value ?? "");
}

export function failure(script: Script, { exitCode, stderr }: Output): Verdict {
  const message = `The ${script.name} hook of ${script.package} failed with status ${exitCode}. ${stderr}`.trim();
  return script.failClosed ? { decision: "deny", reason: message } : { message };
}
