import { relative, resolve } from "node:path";
import { asString } from "../../base/values.ts";
import type { HookCall } from "./call.ts";
import { simpleCommands } from "./shell-commands.ts";
import type { ToolPattern } from "./table.ts";

/** Whether any part of the call could be meant. In doubt it could: a guard must not be skipped. */
export function mayMatch(pattern: ToolPattern, call: HookCall, projectDir: string): boolean {
  if (!namesTool(pattern, call)) return false;
  if (pattern.subject === undefined) return true;
  const subject = new RegExp(pattern.subject, "s");
  return subjectsOf(call, projectDir)?.some((text) => subject.test(text.replace(/^(\w+=\S* )+/, ""))) ?? true;
}

/** Whether every part of the call is meant by one of the patterns. In doubt it is not. */
export function surelyMatches(patterns: ToolPattern[], call: HookCall, projectDir: string): boolean {
  const subjects = patterns.filter((pattern) => namesTool(pattern, call)).map((pattern) => pattern.subject);
  if (subjects.includes(undefined)) return true;
  const isMeant = (text: string) => subjects.some((subject) => new RegExp(subject ?? "", "s").test(text));
  return subjects.length > 0 && (subjectsOf(call, projectDir)?.every(isMeant) ?? false);
}

export function projectPath(file: string, call: HookCall, projectDir: string): string {
  return relative(projectDir, resolve(call.cwd, file)).replaceAll("\\", "/");
}

function namesTool({ tool, subject }: ToolPattern, { tool_name: name = "" }: HookCall): boolean {
  if (tool.startsWith("mcp__")) return name === tool || name.startsWith(tool.replace(/(__)?\*?$/, "__"));
  // A path rule for `Edit` covers every way to change the file.
  return name === tool || (tool === "Edit" && name === "Write" && subject !== undefined);
}

function subjectsOf(call: HookCall, projectDir: string): string[] | undefined {
  const input = call.tool_input ?? {};
  if (call.tool_name === "Bash") return simpleCommands(String(input.command))?.map((words) => words.join(" "));
  const file = asString(input.file_path ?? input.path);
  if (file !== undefined) return [projectPath(file, call, projectDir)];
  const other = asString(input.url ?? input.subagent_type ?? input.skill);
  return other === undefined ? undefined : [other];
}
