import {
  IN_SKILL_FOLDER,
  loadsSharedFiles,
  placeProjectSkills,
  shareAlwaysOnRules,
} from "../../features/eject/project-files.ts";
import { BUNDLE } from "../../model/agent/agent.ts";
import type { Ejection } from "../../model/agent/ejection.ts";
import { KINDS } from "../../model/package/items.ts";
import { inProject } from "../../pipeline/plan/draft.ts";
import { reexport } from "../../pipeline/plan/project-modules.ts";
import { placeDocuments, placeExtension, placeLanguageServers, serverEntries, WORDS } from "./plan.ts";

export const ompEjection: Ejection = {
  naming: WORDS,
  // omp finds `.omp/` only from the project's root. So a launch brings those items too, and of two of a name one loads.
  leftToLaunch: KINDS,
  alsoLoads: { ...loadsSharedFiles([...IN_SKILL_FOLDER, "always-rule"]), claude: IN_SKILL_FOLDER },

  plan(draft, share) {
    placeProjectSkills(draft);
    shareAlwaysOnRules(draft, share);
    placeDocuments(draft, inProject(".omp"));
    placeLanguageServers(draft, inProject(".omp"));
    for (const [name, value] of serverEntries(draft))
      share({ file: ".omp/mcp.json", key: ["mcpServers", name], value });
    const extension = placeExtension(draft, "run/extension.mjs");
    if (extension) reexport(draft, `.omp/extensions/${BUNDLE}.js`, extension);
  },
};
