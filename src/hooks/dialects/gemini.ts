// Gemini's hooks have the shape of Claude Code's, under other event and tool names.
import type { HookEvent } from "../call.ts";
import { claudeDialect } from "./claude.ts";
import { type Dialect, listedNames, matchesName, matchesOccasion, parseAnswer } from "./dialect.ts";

const EVENTS = new Map<string, HookEvent>([
  ["SessionStart", "SessionStart"],
  ["BeforeAgent", "UserPromptSubmit"],
  ["BeforeTool", "PreToolUse"],
  ["AfterTool", "PostToolUse"],
  ["AfterAgent", "Stop"],
  ["PreCompress", "PreCompact"],
  ["SessionEnd", "SessionEnd"],
]);
const TOOLS: [neutral: string, native: string][] = [
  ["Bash", "run_shell_command"],
  ["Read", "read_file"],
  ["Write", "write_file"],
  ["Edit", "replace"],
  ["Grep", "grep_search"],
  ["Glob", "glob"],
  ["WebFetch", "web_fetch"],
  ["WebSearch", "google_web_search"],
  ["Skill", "activate_skill"],
  ["Agent", "invoke_agent"],
];

export const geminiDialect: Dialect = {
  trigger(name) {
    const event = EVENTS.get(name);
    return event && { event };
  },

  toolsOf(matcher) {
    const tools = listedNames(matcher)?.map((name) => TOOLS.find(([, native]) => native === name)?.[0]);
    return tools?.every((tool) => tool !== undefined) ? tools : undefined;
  },

  matches: ({ matcher }, call) =>
    call.tool_name === undefined ? matchesOccasion(matcher, call) : matchesName(matcher, [nativeTool(call.tool_name)]),

  encode: (script, call) => ({
    transcript_path: "",
    ...call,
    hook_event_name: script.name,
    tool_name: call.tool_name && nativeTool(call.tool_name),
  }),

  decode(script, output) {
    // Plain output is for the user, never for the model.
    if (output.exitCode === 0 && !parseAnswer(output.stdout)) return { message: output.stdout.trim() || undefined };
    return claudeDialect.decode(script, output);
  },
};

function nativeTool(name: string): string {
  return TOOLS.find(([neutral]) => neutral === name)?.[1] ?? name.replace(/^mcp__(.+?)__/, "mcp_$1_");
}
