import { type Agent, BUNDLE } from "../../model/agent.ts";
import { codexEjection } from "./eject.ts";
import { codexInstaller } from "./install.ts";
import { mergeOverrides, OVERLAPPING_ARGUMENT } from "./merge.ts";
import { planCodex } from "./plan.ts";
import { codexProbe } from "./probe.ts";
import { type CodexSetup, hookFiles, surveyCodex } from "./survey.ts";
import { toolPrefix } from "./tools.ts";

export const codex: Agent<CodexSetup> = {
  id: "codex",
  title: "Codex",
  oldestKnownVersion: "0.177.3",
  commandLine: {
    executable: "codex",
    variable: "CODEX_PATH",
    install: "with `npm install -g @openai/codex`",
    yolo: ["--dangerously-bypass-approvals-and-sandbox"],
    headless: "^(exec|e|review|apply|app-server|mcp-server|mcp|plugin)(=|$)",
    plainSubcommands: ["completion", "login", "logout", "update"],
    ownFlags: ["--env"],
    overlap: { argument: OVERLAPPING_ARGUMENT },
  },
  lacks: { lsp: "Codex has no language servers" },
  readsInOverlay: ["skills"],
  naming: { qualifier: `${BUNDLE}:`, toolPrefix },
  survey: surveyCodex,
  inherits: hookFiles,
  plan: planCodex,
  probe: codexProbe,
  installer: codexInstaller,
  ejection: codexEjection,
  worktree: async () => (await import("./worktree.ts")).codexWorktree,
  target: async () => (await import("./target.ts")).codexTarget,
  merge: mergeOverrides,
};
