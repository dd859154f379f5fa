// Scripts tell from their environment which agent runs them, and answer in its shape. So each sees one host only.
import type { HookDialect } from "../../model/package/items.ts";

/** Codex speaks Claude Code's dialect, with variables of its own. */
export type HookHost = HookDialect | "codex";

interface HostVariables {
  root: string[];
  data: string[];
  project: string[];
  /** Set unless the agent has set them. */
  markers?: Record<string, string>;
  /** Passed on if the agent has set them. */
  others?: string[];
}

/** The project's folder under a name of ours, for a command that spells it as another host does. */
export const HOOK_PROJECT = "AGENTPACK_HOOK_PROJECT";

export const HOSTS: Record<HookHost, HostVariables> = {
  claude: {
    root: ["CLAUDE_PLUGIN_ROOT"],
    data: ["CLAUDE_PLUGIN_DATA"],
    project: ["CLAUDE_PROJECT_DIR"],
    markers: { CLAUDECODE: "1", CLAUDE_CODE_ENTRYPOINT: "cli" },
    others: ["CLAUDE_ENV_FILE"],
  },
  codex: {
    root: ["PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT"],
    data: ["PLUGIN_DATA", "CLAUDE_PLUGIN_DATA"],
    project: [],
    others: ["CODEX_THREAD_ID"],
  },
  copilot: {
    root: ["PLUGIN_ROOT", "COPILOT_PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT"],
    data: ["COPILOT_PLUGIN_DATA", "CLAUDE_PLUGIN_DATA"],
    project: ["COPILOT_PROJECT_DIR", "CLAUDE_PROJECT_DIR"],
    markers: { COPILOT_CLI: "1" },
  },
  cursor: {
    root: ["CURSOR_PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT"],
    data: [],
    project: ["CURSOR_PROJECT_DIR", "CLAUDE_PROJECT_DIR"],
    others: ["CURSOR_VERSION", "CURSOR_AGENT"],
  },
  gemini: {
    root: [],
    data: [],
    project: ["GEMINI_PROJECT_DIR", "GEMINI_CWD", "CLAUDE_PROJECT_DIR"],
    others: ["GEMINI_CLI", "GEMINI_SESSION_ID", "GEMINI_PLANS_DIR"],
  },
};

/** Of agents in whose own dialect no hook is written. */
const OTHER_MARKERS = [
  "GROK_HOOK_EVENT",
  "GROK_HOOK_NAME",
  "GROK_SESSION_ID",
  "GROK_WORKSPACE_ROOT",
  "GROK_PLUGIN_ROOT",
  "GROK_PLUGIN_DATA",
  "OPENCODE",
  "OMPCODE",
];

/** The variables that would make a script take another host for its own. */
export function foreignVariables(host: HookHost): string[] {
  const namesOf = ({ root, data, project, markers = {}, others = [] }: HostVariables) =>
    [root, data, project, Object.keys(markers), others].flat();
  const own = namesOf(HOSTS[host]);
  return [...new Set([...Object.values(HOSTS).flatMap(namesOf), ...OTHER_MARKERS])].filter(
    (name) => !own.includes(name),
  );
}
