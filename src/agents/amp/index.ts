import { dirname, join, resolve } from "node:path";
import { withoutEjected } from "../../features/eject/ejected-items.ts";
import type { Agent, Look } from "../../model/agent/agent.ts";
import { neutralToolPrefix } from "../../pipeline/plan/renamings.ts";
import { skillNames } from "../../pipeline/plan/user-items.ts";
import { ampEjection } from "./eject.ts";
import { ampInstaller } from "./install.ts";
import { mergeFlags, OVERLAPPING_ARGUMENT } from "./merge.ts";
import { type AmpSetup, planAmp } from "./plan.ts";
import { outlineOf, SETTINGS_VARIABLE } from "./settings.ts";

export const amp: Agent<AmpSetup> = {
  id: "amp",
  title: "Amp",
  oldestKnownVersion: "0.0.1790142911",
  commandLine: {
    executable: "amp",
    variable: "AMP_PATH",
    install: "with `npm install -g @sourcegraph/amp`",
    yolo: ["--dangerously-allow-all"],
    headless: "^(-x|--execute|mcp)(=|$)",
    plainSubcommands: ["config", "login", "logout", "update", "version"],
    ownFlags: ["--mode"],
    overlap: { argument: OVERLAPPING_ARGUMENT },
  },
  lacks: { lsp: "Amp has no language servers" },
  readsInOverlay: ["skills"],
  naming: { asSkills: ["command", "subagent"], toolPrefix: neutralToolPrefix },

  survey(look) {
    const config = look.env("XDG_CONFIG_HOME") ?? join(look.userDir, ".config");
    const moved = look.env(SETTINGS_VARIABLE);
    const file = moved ? resolve(look.cwd, moved) : settingsIn(look, join(config, "amp"));
    const outline = outlineOf(look.text(file));
    const project = outlineOf(look.text(nearestProjectSettings(look, look.cwd)));
    const skillRoots = [
      ...["agents", "amp"].map((folder) => join(config, folder)),
      ...[look.userDir, look.workspace].flatMap((root) => [join(root, ".agents"), join(root, ".claude")]),
    ];
    return {
      file,
      outline,
      projectSetsSkillPath: project?.skillPathEnd !== undefined,
      taken: {
        skill: skillNames(look, ...skillRoots.map((root) => join(root, "skills"))),
        // An ejected server waits for `amp mcp approve`, so a launch brings it all the same.
        mcp: [...(outline?.servers ?? []), ...withoutEjected(look, "amp", "mcp", project?.servers ?? [])],
      },
    };
  },
  plan: planAmp,
  installer: ampInstaller,
  ejection: ampEjection,
  worktree: async () => (await import("./worktree.ts")).ampWorktree,
  target: async () => (await import("./target.ts")).ampTarget,
  merge: mergeFlags,
};

function settingsIn(look: Look, dir: string): string {
  const plain = join(dir, "settings.json");
  return !look.exists(plain) && look.exists(`${plain}c`) ? `${plain}c` : plain;
}

function nearestProjectSettings(look: Look, dir: string): string {
  const file = settingsIn(look, join(dir, ".amp"));
  const isLast = dir === look.workspace || dir === dirname(dir);
  return isLast || look.exists(file) ? file : nearestProjectSettings(look, dirname(dir));
}
