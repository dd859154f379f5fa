// Gemini's hooks have the shape of Claude Code's, under other event and tool names.
import type { HookEvent } from "../call.ts";
import { type NativeTool, nativeInput } from "../native-tools.ts";
import { claudeDialect } from "./claude.ts";
import { type Dialect, listedNames, matchesName, matchesOccasion, parseAnswer } from "./dialect.ts";

export const GEMINI_EVENTS = new Map<string, HookEvent>([
  ["SessionStart", "SessionStart"],
  ["BeforeAgent", "UserPromptSubmit"],
  ["BeforeTool", "PreToolUse"],
  ["AfterTool", "PostToolUse"],
  ["AfterAgent", "Stop"],
  ["PreCompress", "PreCompact"],
  ["Notification", "Notification"],
  ["SessionEnd", "SessionEnd"],
]);
export const GEMINI_TOOLS: NativeTool[] = [
  ["Bash", "run_shell_command"],
  ["Read", "read_file"],
  ["Write", "write_file"],
  ["Edit", "replace", { allow_multiple: "replace_all" }],
  ["Grep", "grep_search", { dir_path: "path", include_pattern: "glob" }],
  ["Glob", "glob", { dir_path: "path" }],
  ["LS", "list_directory", { dir_path: "path" }],
  ["WebFetch", "web_fetch"],
  ["WebSearch", "google_web_search"],
  ["TodoWrite", "write_todos"],
  ["Skill", "activate_skill", { name: "skill" }],
  ["Agent", "invoke_agent", { agent_name: "subagent_type" }],
];

export const geminiDialect: Dialect = {
  trigger(name) {
    const event = GEMINI_EVENTS.get(name);
    return event && { event };
  },

  toolsOf(matcher) {
    const tools = listedNames(matcher)?.map((name) => GEMINI_TOOLS.find(([, native]) => native === name)?.[0]);
    return tools?.every((tool) => tool !== undefined) ? tools : undefined;
  },

  matches: ({ matcher }, call) =>
    call.tool_name === undefined ? matchesOccasion(matcher, call) : matchesName(matcher, [nativeTool(call.tool_name)]),

  encode: (script, call) => ({
    transcript_path: "",
    ...call,
    hook_event_name: script.name,
    tool_name: call.tool_name && nativeTool(call.tool_name),
    tool_input: call.tool_input && nativeInput(GEMINI_TOOLS, nativeTool(call.tool_name ?? ""), call.tool_input),
    prompt_response: call.last_assistant_message,
  }),

  decode(script, output) {
    // Plain output is for the user, never for the model.
    if (output.exitCode === 0 && !parseAnswer(output.stdout)) return { message: output.stdout.trim() || undefined };
    return claudeDialect.decode(script, output);
  },
};

function nativeTool(name: string): string {
  return GEMINI_TOOLS.find(([neutral]) => neutral === name)?.[1] ?? name.replace(/^mcp__(.+?)__/, "mcp_$1_");
}
