import type { AgentProbe } from "../../model/agent/probe.ts";
import { rpcListing } from "../../pipeline/plan/listings.ts";

export const piProbe: AgentProbe = {
  reads: [".pi/skills", ".pi/prompts", ".agents/skills"],
  env: { PI_OFFLINE: "1" },
  // The workspace that it trusts is a copy that holds no code.
  listings: () => [rpcListing("get_commands", ["--approve"])],
};
