import type { Tool } from "../../model/agent/agent.ts";

export const openhands: Tool = {
  id: "openhands",
  title: "OpenHands",
  worktree: async () => (await import("./worktree.ts")).openhandsWorktree,
};
