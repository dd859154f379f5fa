/** For each neutral tool, the names that Antigravity documents. */
export const TOOLS: Record<string, string[]> = {
  Bash: ["run_command"],
  Read: ["view_file"],
  Write: ["write_to_file"],
  Edit: ["replace_file_content", "multi_replace_file_content"],
  Grep: ["grep_search"],
  Glob: ["find_by_name", "list_dir"],
  WebFetch: ["read_url_content"],
  WebSearch: ["search_web"],
  Agent: ["invoke_subagent"],
};

/** Hooks also meet the names that version 1.5 is reported to send. */
export const HOOKED_TOOLS: Record<string, string[]> = {
  ...TOOLS,
  Read: ["view_file", "read_file"],
  Write: ["write_to_file", "write_file"],
  Edit: ["replace_file_content", "multi_replace_file_content", "edit_file"],
  NotebookEdit: ["notebook_edit"],
};

/** One tool calls those of every server. */
export const SERVER_TOOL = "call_mcp_tool";

/** The ejected plugin. Like that of a launch, its name comes before the names of its servers. */
export const EJECTED_BUNDLE = "agentpack-bundle";
