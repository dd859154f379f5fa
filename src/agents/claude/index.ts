import { join } from "node:path";
import { type Agent, BUNDLE } from "../../model/agent.ts";
import { declaredNames, fileNames, skillNames } from "../../plan/user-items.ts";
import { claudeEjection } from "./eject.ts";
import { claudeInstaller } from "./install.ts";
import { installedPlugins, settingsFiles } from "./installed.ts";
import { MERGED_FLAGS, mergeFlags } from "./merge.ts";
import { planClaude } from "./plan.ts";
import { claudeProbe } from "./probe.ts";

export const claude: Agent = {
  id: "claude",
  title: "Claude Code",
  oldestKnownVersion: "2.1.358",
  commandLine: {
    executable: "claude",
    variable: "CLAUDE_CODE_PATH",
    install: "with `npm install -g @anthropic-ai/claude-code`",
    yolo: ["--dangerously-skip-permissions"],
    headless: "^(-p|--print|mcp|plugins?)(=|$)",
    plainSubcommands: ["auth", "doctor", "install", "setup-token", "update", "upgrade"],
    overlap: { argument: `^(${MERGED_FLAGS.join("|")})(=|$)` },
  },
  naming: { qualifier: `${BUNDLE}:`, toolPrefix: (server) => `mcp__plugin_${BUNDLE}_${server}__` },

  survey(look, kinds) {
    const moved = look.env("CLAUDE_CONFIG_DIR");
    const servers = () => [
      ...look.keys(
        join(moved ?? look.userDir, ".claude.json"),
        ["mcpServers"],
        ["projects", look.workspace, "mcpServers"],
      ),
      ...look.keys(join(look.workspace, ".mcp.json"), ["mcpServers"]),
    ];
    const roots = [moved ?? join(look.userDir, ".claude"), join(look.workspace, ".claude")];
    const below = (folder: string) => roots.map((root) => join(root, folder));
    return {
      taken: {
        skill: skillNames(look, ...below("skills")),
        command: fileNames(look, ".md", ...below("commands")),
        subagent: declaredNames(look, ".md", ...below("agents")),
        mcp: kinds.has("mcp") ? servers() : [],
      },
    };
  },
  inherits: settingsFiles,
  installedPlugins,
  plan: planClaude,
  probe: claudeProbe,
  installer: claudeInstaller,
  ejection: claudeEjection,
  worktree: async () => (await import("./worktree.ts")).claudeWorktree,
  settings: async () => (await import("./settings.ts")).claudeSettings,
  target: async () => (await import("./target.ts")).claudeTarget,
  merge: mergeFlags,
};
