import { resolve } from "node:path";
import { expect } from "vitest";
import { decode } from "../../../src/agents/omp/tools.ts";
import { json, markdown, plugin } from "../../rig/files.ts";
import { test } from "../../rig/fixtures.ts";
import { stageFor } from "../../rig/plan.ts";

const KIT = "github.com/acme/kit";
const at = (file) => ({ file_path: resolve("/shop", file) });

test.for([
  ["read", { path: ".env:1-5" }, [["Read", at(".env")]]],
  ["read", { path: "a;.env" }, ["a;.env", "a", ".env"].map((file) => ["Read", at(file)])],
  ["read", { path: "https://acme.test/a,b" }, [["WebFetch", { url: "https://acme.test/a,b" }]]],
  ["read", { path: "rule://style" }, []],
  ["write", { path: "xd://mcp__toy_report" }, []],
  ["write", { path: "[.env#1A2B]", content: "x" }, [["Write", { ...at(".env"), content: "x" }]]],
  [
    "edit",
    { input: "[a.ts#1A2B]\nPUT 1:\n+x\n[b.ts#3C4D]\nMV c.ts\n" },
    [
      ["Edit", { ...at("a.ts"), new_string: "x" }],
      ["Edit", at("b.ts")],
      ["Write", at("c.ts")],
    ],
  ],
  ["edit", { input: "*** Begin Patch\n*** Add File: a.ts\n+x\n*** End Patch" }, [["Write", at("a.ts")]]],
  ["hub", { op: "start", application: "git", args: ["push"] }, [["Bash", { command: "git push" }]]],
  [
    "eval",
    { language: "py", code: "!git push" },
    [
      ["Bash", { command: "python -c '!git push'" }],
      ["Bash", { command: "git push" }],
    ],
  ],
])("a hook sees %s %j in neutral words", ([toolName, input, expected]) => {
  const uses = decode({ toolName, input }, resolve("/shop"));

  expect(uses.map((use) => [use.tool_name, use.tool_input])).toMatchObject(expected);
});

test("the report names what omp cannot honour", ({ scratch }) => {
  const kit = plugin("kit", {
    "agents/main.md": markdown({ name: "main", description: "Leads" }, "Lead."),
    "hooks/hooks.json": json({ hooks: { Stop: [{ hooks: [{ type: "command", command: "x", timeout: 90 }] }] } }),
    ".lsp.json": json({ moss: { command: "x", env: { A: "1" }, extensionToLanguage: { ".moss": "moss" } } }),
    ".mcp.json": json({ mcpServers: { named: { command: "x", env: { MODE: "HOME" } } } }),
  });

  const { report } = stageFor("omp", scratch, { [KIT]: kit });

  expect(Object.fromEntries(report.map(({ name, outcome }) => [name, outcome]))).toEqual({
    main: "skipped",
    Stop: "degraded",
    named: "converted",
    moss: "degraded",
  });
});
