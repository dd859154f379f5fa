import { shellQuote } from "../../base/shell.ts";
import { asString } from "../../base/values.ts";
import { argvOf, commandOf } from "../../features/worktree/commands.ts";
import { carry, entriesOf, keepToItself, readJsonObject, withoutEmpty } from "../../features/worktree/native-files.ts";
import { GENERATED_COMMENT, type NativeFile, type WorktreeTool } from "../../model/agent/worktree.ts";
import setUpOnce from "./worktree-setup.sh?raw";

const LAUNCH = ".claude/launch.json";
const SCRIPT = ".claude/hooks/agentpack-worktree-setup.sh";
const COMMAND_KEYS = ["runtimeExecutable", "runtimeArgs", "program", "args"];
const CONFIGURATION_KEYS = ["name", ...COMMAND_KEYS, "cwd", "port", "autoPort", "env", "url"];
/** The ways into a worktree: starting there, a subagent that gets one, and the tool that makes one. */
const EVENTS = { SessionStart: "startup", SubagentStart: undefined, PostToolUse: "EnterWorktree" };
const HANDLER = { type: "command", command: `sh "\${CLAUDE_PROJECT_DIR:-.}/${SCRIPT}"`, timeout: 1800 };

const launch: NativeFile = {
  path: LAUNCH,
  write({ devCommands, own: { autoVerify } }) {
    if (devCommands.length === 0 && autoVerify === undefined) return undefined;
    const configurations = devCommands.map(({ name, command, cwd, port, "auto-port": autoPort, env, url }) => {
      const [runtimeExecutable, ...runtimeArgs] = argvOf(command);
      return withoutEmpty({ name, runtimeExecutable, runtimeArgs, cwd, port, autoPort, env, url });
    });
    return `${JSON.stringify({ version: "0.0.1", autoVerify, configurations }, null, 2)}\n`;
  },
  read(text, lose) {
    const top = carry(readJsonObject(text, LAUNCH), ["version", "autoVerify", "configurations"], "", lose);
    const commands = entriesOf(top.configurations, "configurations", lose).flatMap((configuration) => {
      const entry = carry(configuration, CONFIGURATION_KEYS, "configurations", lose);
      const { name, runtimeExecutable, runtimeArgs = [], program = [], args = [], port, autoPort, env, url } = entry;
      if (!runtimeExecutable && !entry.program) {
        lose(`\`${name}\`, which has no command`);
        return [];
      }
      const command = commandOf([runtimeExecutable ?? "node", runtimeArgs, program, args].flat().map(String));
      const cwd = asString(entry.cwd)?.replace(/^\$\{workspaceFolder\}\/?/, "") ?? entry.cwd;
      return withoutEmpty({ name, command, cwd, port, "auto-port": autoPort, env, url });
    });
    return keepToItself(/\$\{workspaceFolder\}/, { "dev-commands": commands, own: { autoVerify: top.autoVerify } });
  },
};

/** Claude Code has no file for set-up, so hooks run this. */
const script: NativeFile = {
  path: SCRIPT,
  executable: true,
  write: ({ setup }) =>
    setup.length > 0
      ? `#!/bin/sh\n${GENERATED_COMMENT}\n${setUpOnce}\n${["set_up", ...setup.map(shellQuote)].join(" \\\n  ")}\n`
      : undefined,
};

export const claudeWorktree: WorktreeTool = {
  id: "claude",
  isDefault: true,
  reads: ["setup", "dev-commands", ...["cwd", "port", "auto-port", "env", "url"].map((key) => `dev-commands.${key}`)],
  nativeKeys: ["autoVerify"],
  files: [launch, script],
  shares: ({ setup }) =>
    Object.entries(setup.length > 0 ? EVENTS : {}).map(([event, matcher]) => ({
      file: ".claude/settings.json",
      list: ["hooks", event],
      value: { matcher, hooks: [HANDLER] },
    })),
  notes: ({ own }) => (own.setup === false ? ["setup has no effect (use agentpack worktree setup)"] : []),
  check: ({ own: { autoVerify = true } }) =>
    typeof autoVerify === "boolean"
      ? []
      : [{ code: "WORKTREE_TYPE", path: ["autoVerify"], message: "`x-claude.autoVerify` must be true or false" }],
};
