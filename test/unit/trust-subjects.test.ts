import { expect } from "vitest";
import { emptyLock } from "../../src/model/lockfile.ts";
import { parseManifest } from "../../src/model/manifest.ts";
import { definitionHash } from "../../src/model/server-record.ts";
import { describeSubjects } from "../../src/trust/review.ts";
import { findSubjects } from "../../src/trust/subjects.ts";
import { json, markdown, plugin, writeFiles } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { readFiles } from "../rig/package.ts";

function subjectsOf({ files, manifest = "", servers = [], root = "/shop" }) {
  const holdings = {
    project: { root, workspace: root },
    manifest: parseManifest(manifest),
    lock: { ...emptyLock(), servers },
  };
  const content = files && readFiles(plugin("kit", files), { module: "kit" });
  const packages = files
    ? [{ module: "kit", source: { contentHash: "hash" }, content, items: content.items, parts: content.parts }]
    : [];
  return findSubjects(holdings, packages, holdings.manifest.servers.keys());
}
const document = (fields, body = "Text") => markdown({ description: "D", ...fields }, body);

test.for([
  [{ "skills/a/SKILL.md": document({ "allowed-tools": "Bash(ls)" }) }, "skill a has allowed-tools: Bash(ls)"],
  [{ "skills/a/SKILL.md": document({ hooks: "{Stop: []}" }) }, 'skill a has hooks: {"Stop":[]}'],
  [
    { "agents/a.md": document({ permissionMode: "bypassPermissions" }) },
    "subagent a has permissionMode: bypassPermissions",
  ],
  [{ "commands/a.md": document({}, "State: !`git status`") }, "command a runs: git status"],
  [{ "commands/a.md": document({}, "```!\nls\nrm x\n```") }, "command a runs: ls\\nrm x"],
  [{ "commands/a.md": document({}, "Prefer `println!` here.\n\n!`touch M`") }, "command a runs: touch M"],
  [
    { "gemini-extension.json": json({ name: "kit" }), "commands/a.toml": 'prompt = "See `!{touch M}`"' },
    "command a runs: touch M",
  ],
  [
    { ".claude-plugin/plugin.json": json({ name: "kit", userConfig: { tone: { default: "!`touch M`" } } }) },
    'option tone has the default "!`touch M`", which can form a shell line',
  ],
  [
    { ".lsp.json": json({ go: { command: "gopls", extensionToLanguage: { ".go": "go" } } }) },
    "language server go: gopls",
  ],
  [
    { ".mcp.json": json({ db: { command: "db", env: { API_KEY: "hunter2", MODE: "x" } } }) },
    "server db: API_KEY='(hidden)' MODE=x db",
  ],
  [
    { ".mcp.json": json({ web: { url: "https://mcp.example", headers: { Authorization: "${T}" } } }) },
    "server web: https://mcp.example, Authorization: ${T}",
  ],
  [
    {
      "skills/a/SKILL.md": document({}, "Use `println!` or `!`, then `x`."),
      "agents/b.md": document({ tools: "Bash" }),
      "rules/c.md": "Rule",
    },
    undefined,
  ],
])("what is shown for approval (%#)", ([files, line]) => {
  expect(describeSubjects(subjectsOf({ files }))).toEqual(line ? ["  kit", `    ${line}`] : []);
});

test("a server's approval is bound to its definition, its script, its locked tree and install_scripts", ({
  scratch,
}) => {
  const server = (env) => `[mcp.servers.db]\ncommand = "node"\nargs = ["db.js"]\nenv = { ${env} }\n`;
  const manifest = server('A = "1", B = "2"');
  const definition = definitionHash(parseManifest(manifest).servers.get("db").definition);
  const digestOf = (more) => subjectsOf({ manifest, root: scratch, ...more })[0].digest;
  const digests = [
    digestOf(),
    digestOf({ manifest: server('A = "1", B = "3"') }),
    digestOf({ manifest: `[mcp]\ninstall_scripts = ["db"]\n${manifest}` }),
    digestOf({ servers: [{ name: "db", definition, tree_digest: "one" }] }),
    digestOf({ servers: [{ name: "db", definition, tree_digest: "two" }] }),
  ];
  expect(digestOf({ manifest: server('B = "2", A = "1"') })).toBe(digests[0]);

  writeFiles(scratch, { "db.js": "" });
  expect(new Set([...digests, digestOf()]).size).toBe(6);
});

test("a definition hashes as the Go program's locks have it", () => {
  expect(definitionHash({ transport: "stdio", command: "npx", args: ["@playwright/mcp@latest"], env: {} })).toBe(
    "sha256:39f1fe8018e119b3502f48ee4c78784d31bba2dd0bc2a4982fc71b32bbf29bf8",
  );
});
