// omp's tools in the neutral words of hooks, and back.

import { existsSync } from "node:fs";
import { shellLine } from "../../base/shell.ts";
import { asRecord, asString, unique } from "../../base/values.ts";
import type { Input, ToolEvent } from "../../runtime/hooks/extension-api.ts";
import { type ToolUse, toolPath } from "../../runtime/hooks/extension-hooks.ts";
import { callsOfPatch } from "../../runtime/hooks/patch.ts";

/** A subagent ends by calling this tool. */
export const YIELD = "yield";

export const OWN_NAMES = new Map([
  ["Bash", "bash"],
  ["Read", "read"],
  ["Skill", "read"],
  ["WebFetch", "read"],
  ["Write", "write"],
  ["Edit", "edit"],
  ["Grep", "grep"],
  ["Glob", "glob"],
  ["LSP", "lsp"],
  ["WebSearch", "web_search"],
  ["TodoWrite", "todo"],
  ["Agent", "task"],
]);
const PLAINLY_RENAMED = new Map([
  ["grep", "Grep"],
  ["ast_grep", "Grep"],
  ["glob", "Glob"],
  ["lsp", "LSP"],
  ["web_search", "WebSearch"],
  ["todo", "TodoWrite"],
]);
/** Addresses of omp's own, behind which is no file of the user's. */
const INTERNAL = /^(agent|artifact|history|omp|rule|skill|xd):\/\//;
/** As in `a.ts:10-20` or `a.ts:raw`. */
const SELECTOR = /(:(raw|L?-?\d[\dL,+.-]*))+$/;
/** `[path#tag]`, by which omp shows a file to the model. */
const HEADER = /^\[(.+?)(?:#\w+)?\]\s*(\n|$)/;

export function spell(name: string): string {
  return name
    .toLowerCase()
    .replace(/[^a-z\d]+/g, "_")
    .replace(/^_|_$/g, "");
}

/** Every subagent is offered the servers' tools, so those need no name in its list. */
export function ownToolNames(tool: string): string[] | undefined {
  const name = OWN_NAMES.get(tool);
  return name ? [name] : tool.startsWith("mcp__") ? [] : undefined;
}

export function decode({ toolName, input }: ToolEvent, cwd: string): ToolUse[] {
  const { path, ...rest } = input;
  switch (toolName) {
    case YIELD:
      return [];
    case "bash":
      return use("Bash", { command: input.command });
    case "eval":
      return evalAsShell(input);
    case "hub":
      return input.op === "start" ? shell([input.application, ...listOf(input.args)]) : [];
    case "read":
      return pathsIn(String(path), cwd).flatMap((part) => decodeRead(part, cwd));
    case "write":
      // This is how the model calls most other tools. The call comes again under that tool's name.
      if (String(path).startsWith("xd://")) return [];
      return use("Write", { ...rest, file_path: toolPath(HEADER.exec(String(path))?.[1] ?? path, cwd) });
    case "edit":
      return decodeEdit(input, cwd);
    case "ast_edit":
      return listOf(input.paths ?? path ?? ".").flatMap((file) => use("Edit", { file_path: toolPath(file, cwd) }));
    case "task":
      return listOf(input.tasks ?? input)
        .map(asRecord)
        .flatMap(({ agent = "task", task }) => use("Agent", { subagent_type: agent, prompt: task }));
    default:
      return use(PLAINLY_RENAMED.get(toolName) ?? toolName, input);
  }
}

export function encode({ toolName, input }: ToolEvent, updated: Input): Input | undefined {
  if (["eval", "hub", "edit", "ast_edit", "task"].includes(toolName)) return undefined;
  if (toolName === "bash") return { ...input, command: updated.command ?? input.command };
  if (toolName !== "read" && toolName !== "write") return updated;
  const path = updated.file_path ?? updated.url ?? input.path;
  return toolName === "read" ? { ...input, path } : { ...input, path, content: updated.content ?? input.content };
}

/** `eval` goes past the shell. A guard sees it as the command that would run the same code in any other agent. */
function evalAsShell(input: Input): ToolUse[] {
  const code = String(input.code);
  const escapes = [...code.matchAll(/^\s*!(.+)|^\s*%%(?:ba)?sh\b.*\n([\s\S]*)/gm)];
  const isPython = String(input.language).startsWith("py");
  return [
    ...shell(isPython ? ["python", "-c", code] : ["bun", "-e", code]),
    ...(isPython ? escapes.flatMap(([, line, cell]) => use("Bash", { command: line ?? cell })) : []),
  ];
}

/** Where no file has the whole name, omp takes it for a list. */
function pathsIn(path: string, cwd: string): string[] {
  const isOne = /^https?:/.test(path) || existsSync(toolPath(path.replace(SELECTOR, ""), cwd));
  return isOne ? [path] : unique([path, ...path.split(/[;,\s]+/).filter(Boolean)]);
}

function decodeRead(path: string, cwd: string): ToolUse[] {
  const skill = /^skill:\/\/([\w-]+)$/.exec(path)?.[1];
  if (skill) return use("Skill", { skill });
  if (/^https?:\/\//.test(path)) return use("WebFetch", { url: path });
  return INTERNAL.test(path) ? [] : use("Read", { file_path: toolPath(path.replace(SELECTOR, ""), cwd) });
}

/** The tool's input depends on the model: a path with the change, OpenAI's patch, or sections headed `[path#tag]`. */
function decodeEdit(input: Input, cwd: string): ToolUse[] {
  const patch = asString(input.input);
  const { path, ...rest } = input;
  if (patch === undefined) return use("Edit", { ...rest, file_path: toolPath(path, cwd) });

  const calls = callsOfPatch(patch, { hook_event_name: "PreToolUse", session_id: "", cwd });
  const changes = [
    ...calls.flatMap(({ tool_name = "Edit", tool_input = {} }) => use(tool_name, tool_input)),
    ...patch.split(/^(?=\[.+\]\s*$)/m).flatMap((section) => decodeSection(section, cwd)),
  ];
  return changes.length > 0
    ? changes
    : use("Edit", { new_string: patch, ...(!!path && { file_path: toolPath(path, cwd) }) });
}

function decodeSection(section: string, cwd: string): ToolUse[] {
  const file = HEADER.exec(section)?.[1];
  if (!file) return [];
  const added = [...section.matchAll(/^\+(.*)/gm)].map(([, line]) => line).join("\n");
  const destination = /^MV +"?(.+?)"?\s*$/m.exec(section)?.[1];
  return [
    ...use("Edit", { file_path: toolPath(file, cwd), old_string: "", new_string: added }),
    ...(destination ? use("Write", { file_path: toolPath(destination, cwd), content: added }) : []),
  ];
}

function use(tool_name: string, tool_input: Input): ToolUse[] {
  return [{ tool_name, tool_input }];
}

function shell(words: unknown[]): ToolUse[] {
  return use("Bash", { command: shellLine(words.map(String)) });
}

function listOf(value: unknown): unknown[] {
  return [value ?? []].flat();
}
