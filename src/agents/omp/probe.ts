import type { AgentProbe } from "../../model/agent/probe.ts";
import { rpcListing } from "../../pipeline/plan/listings.ts";

export const ompProbe: AgentProbe = {
  reads: [".omp", ".agents", ".claude"].flatMap((root) => [`${root}/skills`, `${root}/commands`]),
  home: {
    // It does not start without a model. This one has no address.
    ".omp/agent/models.yml":
      '{"providers":{"none":{"baseUrl":"about:blank","api":"openai-completions","apiKey":"none","models":[{"id":"none"}]}}}',
    ".omp/agent/config.yml":
      '{"modelRoles":{"default":"none/none"},"startup":{"checkUpdate":false},"lsp":{"shared":false}}',
  },
  listings: () => [rpcListing("get_available_commands", [])],
};
