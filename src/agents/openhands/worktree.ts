import { installScript } from "../../features/worktree/native-files.ts";
import type { WorktreeTool } from "../../model/agent/worktree.ts";

export const openhandsWorktree: WorktreeTool = {
  id: "openhands",
  reads: ["install"],
  files: [installScript(".openhands/setup.sh", "#!/bin/bash")],
};
