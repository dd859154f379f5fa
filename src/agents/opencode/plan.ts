import { pathToFileURL } from "node:url";
import { unique } from "../../base/values.ts";
import type { Draft, Launch } from "../../model/plan.ts";
import { includeRuntime } from "../../plan/draft.ts";
import { type HookSupport, planHooks } from "../../plan/hooks.ts";
import { joinAlwaysOnRules, scopedRulesByHook } from "../../plan/rules.ts";
import { anchorLanguageServer, prepareServers } from "../../plan/servers.ts";
import { planCommand, planSkills, planSubagent, SKILLS } from "./documents.ts";
import { CONTENTS_FILE, type Contents, type LanguageServerEntry } from "./plugin/contents.ts";
import type { OpenCodeSetup } from "./survey.ts";

export const CONFIG_VARIABLE = "OPENCODE_CONFIG_CONTENT";
/** Without it, version 2 joins a shared server that sees none of this launch's variables. */
export const STANDALONE = "--standalone";
export const PURE_WARNING =
  "in pure mode OpenCode loads no plugin, so nothing of the packages arrives, their guards included. Leave out `--pure` and OPENCODE_PURE";

const EVENTS_OF_BOTH: HookSupport["events"] = {
  SessionStart: { name: "SessionStart" },
  UserPromptSubmit: { name: "UserPromptSubmit" },
  PreToolUse: { name: "PreToolUse" },
  PostToolUse: { name: "PostToolUse" },
  PostToolUseFailure: { name: "PostToolUseFailure" },
  SubagentStart: { name: "SubagentStart" },
  SubagentStop: { name: "SubagentStop" },
  PreCompact: { name: "PreCompact" },
  Stop: { name: "Stop" },
  SessionEnd: { name: "SessionEnd" },
};
const EVENTS_OF_1: HookSupport["events"] = {
  ...EVENTS_OF_BOTH,
  PermissionRequest: {
    name: "PermissionRequest",
    loss: "the question is already open while it runs, so an earlier answer or `--auto` wins",
  },
  PostCompact: { name: "PostCompact" },
  Notification: { name: "Notification" },
};
const EVENTS_OF_2: HookSupport["events"] = { ...EVENTS_OF_BOTH, PermissionRequest: { name: "PermissionRequest" } };

export function planOpenCode(draft: Draft, { isVersion2, isPure }: OpenCodeSetup): Launch {
  const subagents = draft.items.subagent.map((subagent) => planSubagent(draft, subagent));
  const rules = joinAlwaysOnRules(draft);
  const { skill, command, subagent, rule } = draft.items;
  const contents: Contents = {
    version: 1,
    skillsDir: draft.path(SKILLS.dir),
    skills: planSkills(draft),
    commands: command.map((item) => planCommand(draft, item, isVersion2)),
    subagents: subagents.map(({ entry }) => entry),
    rulesFile: rules ? draft.write("rules.md", `${rules}\n`) : undefined,
    // The plugin fills in variables itself, after OpenCode has read its own `{env:…}` and `{file:…}`.
    servers: prepareServers(draft, {
      understands: () => true,
      cwd: true,
      sse: !isVersion2,
      options: ["oauth", "toolTimeoutSeconds"],
    }).map(({ name, definition }) => ({ name, definition })),
    languageServers: planLanguageServers(draft, isVersion2),
    readable: unique([draft.dir, ...[...skill, ...command, ...subagent, ...rule].map(({ from }) => from.tree.dir)]),
    hooks: planHooks(
      draft,
      { events: isVersion2 ? EVENTS_OF_2 : EVENTS_OF_1, tools: {} },
      { rules: scopedRulesByHook(draft), fences: subagents.flatMap(({ fence }) => fence ?? []) },
    ).table,
  };

  draft.writeJson(`plugin/${CONTENTS_FILE}`, contents);
  draft.writeJson("plugin/package.json", { type: "module", main: "index.js" });
  includeRuntime(draft, "opencode-plugin.mjs", "plugin/index.js");
  return {
    args: isVersion2 ? [STANDALONE] : [],
    env: {
      [CONFIG_VARIABLE]: JSON.stringify({ plugin: [pathToFileURL(draft.path("plugin")).href] }),
      ...(contents.languageServers.length > 0 && { OPENCODE_EXPERIMENTAL_LSP_TOOL: "true" }),
    },
    warnings: isPure ? [PURE_WARNING] : [],
  };
}

function planLanguageServers(draft: Draft, isVersion2: boolean): LanguageServerEntry[] {
  return draft.items.lsp.flatMap((server) => {
    if (isVersion2) {
      draft.skip(server, "OpenCode 2 runs no language servers");
      return [];
    }
    const { command, args, env, extensionToLanguage, options } = anchorLanguageServer(server);
    draft.deliver(server, "native", server.alias);
    return {
      name: server.alias,
      command: [command, ...args],
      env,
      extensions: Object.keys(extensionToLanguage),
      // OpenCode answers a server's requests for settings from this as well.
      initialization: options.initializationOptions ?? options.settings,
    };
  });
}
