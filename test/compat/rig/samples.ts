// What the two builds are given to work on.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { executable, json, listFiles, markdown, skill, writeFiles } from "../../rig/files.ts";

/** A plugin with an item of each kind. Its hook and servers need approval. */
export const KIT = {
  ".claude-plugin/plugin.json": json({ name: "kit", version: "1.0.0", description: "A kit", license: "MIT" }),
  "skills/lint/SKILL.md": skill("lint"),
  "commands/ship.md": markdown({ description: "Ships" }, "Ship $ARGUMENTS."),
  "agents/reader.md": markdown({ name: "reader", description: "Reads", tools: "Read" }, "Read."),
  "rules/tabs.md": markdown({ alwaysApply: true }, "Use tabs."),
  "rules/style.md": markdown({ globs: "src/*.ts" }, "Be brief."),
  "hooks/guard.sh": executable("#!/bin/sh\nexit 2\n"),
  "hooks/hooks.json": json({
    hooks: {
      PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: "${CLAUDE_PLUGIN_ROOT}/hooks/guard.sh" }] }],
    },
  }),
  "servers/db.js": 'console.log("db");\n',
  ".mcp.json": json({ mcpServers: { db: { command: "node", args: ["${CLAUDE_PLUGIN_ROOT}/servers/db.js"] } } }),
  ".lsp.json": json({ go: { command: "gopls", extensionToLanguage: { ".go": "go" } } }),
};

export const NOTES = { "SKILL.md": skill("notes") };

/** The program of `publishServer`'s package. It prints "locked". */
export const SERVER = '#!/usr/bin/env node\nconsole.log(require("dep"));\n';

export const WORKTREE_SPEC = {
  ".agents/environments/shop.yaml": `setup: [touch set-up]
cleanup: touch cleaned-up
install: touch installed
terminals:
  - {name: watch, command: sleep 1}
dev-commands:
  - {name: Web, command: node web.js, port: 5173}
`,
};

export const contract = (skillName, more = {}) =>
  json({
    schema_version: 1,
    requirements: [
      { id: "has-skill", predicate: "present", selector: { category: "skill", name: skillName } },
      { id: "clean-checkout", predicate: "no_workspace_write", selector: { category: "planned_write" } },
    ],
    ...more,
  });

export function publishPackages(forge) {
  return { kit: forge.repo("acme/kit").commit(KIT), notes: forge.repo("acme/notes").commit(NOTES) };
}

/** Publishes both packages, and adds and approves them. */
export async function addPackages(forge, project) {
  const repos = publishPackages(forge);
  await project.succeed("add", "acme/kit", "acme/notes", "--yes", "--no-sync");
  return repos;
}

/** A `claude` that answers a probe. It lists the samples' items with the plugin's prefix and without. */
export function installProbedClaude(user) {
  const names = (...items) => items.flatMap((name) => [name, `agentpack:${name}`]);
  const skills = names("lint", "notes");
  const init = { subtype: "init", skills, slash_commands: [...skills, ...names("ship")], agents: names("reader") };
  const script = `console.log(process.argv[2] === "--version" ? "9999.0.0" : ${json(JSON.stringify(init))})`;
  writeFiles(user.bin, { claude: executable(`#!/usr/bin/env node\n${script}\n`) });
}

/** `{ path: bytes }` for every file below `dir`. */
export function snapshot(dir) {
  return Object.fromEntries(listFiles(dir).map((file) => [file, readFileSync(join(dir, file), "latin1")]));
}
