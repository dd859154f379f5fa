// Amp's tools in the neutral words of hooks, and back.
import { resolve } from "node:path";
import type { HookCall } from "../../../runtime/hooks/call.ts";
import {
  type NativeTool,
  nativeInput,
  neutralToolCall,
  withAbsolutePath,
} from "../../../runtime/hooks/native-tools.ts";
import { callsOfPatch } from "../../../runtime/hooks/patch.ts";
import type { Amp, Input, ToolCall } from "./api.ts";

export const DELEGATE = "delegate";
const PATCH = "apply_patch";

export const TOOLS: NativeTool[] = [
  ["Bash", "Bash", { cmd: "command" }],
  ["Bash", "shell_command"],
  ["Read", "Read", { path: "file_path" }],
  ["Write", "create_file", { path: "file_path" }],
  ["Edit", "edit_file", { path: "file_path", old_str: "old_string", new_str: "new_string" }],
  ["Edit", PATCH],
  ["Grep", "Grep"],
  ["Glob", "glob", { filePattern: "pattern" }],
  ["WebFetch", "read_web_page"],
  ["WebSearch", "web_search"],
  ["Skill", "skill", { name: "skill" }],
  ["Agent", "Task"],
];
const KNOWN_TO_HOOKS: NativeTool[] = [...TOOLS, ["Agent", DELEGATE, { agent: "subagent_type", task: "prompt" }]];

/** Amp's tools differ by model, so its own helpers have the last word on what runs a command or changes a file. */
export function callsOfTool({ helpers }: Amp, use: ToolCall, base: HookCall): [HookCall, ...HookCall[]] {
  const call = { ...base, tool_use_id: use.toolUseID };
  const shell = helpers.shellCommandFromToolCall(use);
  if (shell) {
    const cwd = resolve(call.cwd, shell.dir ?? ".");
    return [{ ...call, cwd, tool_name: "Bash", tool_input: { command: shell.command } }];
  }
  const named = withAbsolutePath({ ...call, ...neutralToolCall(KNOWN_TO_HOOKS, use.tool, use.input) });
  if (named.tool_input?.file_path) return [named];
  const patched =
    use.tool === PATCH ? Object.values(use.input).flatMap((text) => callsOfPatch(String(text), call)) : [];
  const changed = (helpers.filesModifiedByToolCall(use) ?? []).map((uri) => ({
    ...call,
    tool_name: "Edit",
    tool_input: { ...use.input, file_path: helpers.filePathFromURI(uri) },
  }));
  const [first = named, ...rest] = patched.length > 0 ? patched : changed;
  return [first, ...rest];
}

/** A hook's new input in Amp's keys, or `undefined` where that cannot be said. */
export function rewrittenInput({ tool, input }: ToolCall, updated: Input): Input | undefined {
  const isKnown = tool.startsWith("mcp__") || KNOWN_TO_HOOKS.some(([, native]) => native === tool);
  return isKnown && tool !== PATCH ? { ...input, ...nativeInput(KNOWN_TO_HOOKS, tool, updated) } : undefined;
}
