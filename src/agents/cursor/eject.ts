import { writeDocument } from "../../base/frontmatter.ts";
import { loadsSharedFiles, placeProjectSkills } from "../../features/eject/project-files.ts";
import type { Ejection } from "../../model/agent/ejection.ts";
import type { Placed } from "../../model/agent/placed.ts";
import type { Draft } from "../../model/agent/plan.ts";
import type { Command } from "../../model/package/items.ts";
import { explainArguments, inlineShellAsInstructions } from "../../pipeline/plan/command-body.ts";
import { inProject } from "../../pipeline/plan/draft.ts";
import { localize } from "../../pipeline/plan/references.ts";
import { hookEntries } from "./hooks.ts";
import { placeDocuments, serverEntries } from "./plan.ts";

const HOOKS = ".cursor/hooks.json";

export const cursorEjection: Ejection = {
  isDefault: true,
  loadsFrom: {
    cursor: ["skill", "command", "subagent", "rule", "mcp"],
    claude: ["skill", "subagent"],
    ...loadsSharedFiles(["skill", "command", "always-rule"]),
  },
  runsHooksOf: { agents: ["claude"], has: ["conversation_id", "workspace_roots"] },
  // The editor starts a server in a folder of its own choosing.
  projectVariable: "${workspaceFolder}",
  advice: "approve the project's MCP servers in Cursor",

  plan(draft, share) {
    placeProjectSkills(draft, ".cursor/skills", { rules: false });
    for (const command of draft.items.command) placeCommand(draft, command);
    placeDocuments(draft, inProject(".cursor"));
    for (const [name, value] of serverEntries(draft))
      share({ file: ".cursor/mcp.json", key: ["mcpServers", name], value });

    const hooks = hookEntries(draft);
    if (hooks.length > 0) share({ file: HOOKS, key: ["version"], value: 1, yields: true });
    for (const { event, handler } of hooks) share({ file: HOOKS, list: ["hooks", event], value: handler });
  },
};

/** A command is plain Markdown, and Cursor fills nothing in. */
function placeCommand(draft: Draft, command: Placed<Command>): void {
  const name = draft.names.of(command).file;
  const body = explainArguments(command) + inlineShellAsInstructions(draft, command, command.body);
  draft.write(inProject(`.cursor/commands/${name}.md`), writeDocument({}, localize(body, command, draft)));
  draft.deliver(command, body === command.body ? "native" : "converted", name);
}
