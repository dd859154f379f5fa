// OpenHands is no agent that agentpack starts. It only gets its set-up script.
import type { WorktreeTool } from "../../model/worktree.ts";
import { installScript } from "../../worktree/native-files.ts";

export const openhandsWorktree: WorktreeTool = {
  id: "openhands",
  reads: ["install"],
  files: [installScript(".openhands/setup.sh", "#!/bin/bash")],
};
