import { join } from "node:path";
import { expect } from "vitest";
import { childArguments } from "../../../src/agents/pi/delegate.ts";
import { decode } from "../../../src/agents/pi/tools.ts";
import { newManifestText } from "../../../src/model/manifest/manifest.ts";
import { json, markdown, plugin } from "../../rig/files.ts";
import { test } from "../../rig/fixtures.ts";
import { stageFor } from "../../rig/plan.ts";

const KIT = "github.com/acme/kit";
const EXTENSIONS = {
  "package.json": json({ name: "kit", pi: { extensions: ["./extensions"] } }),
  "extensions/a.ts": "",
  "extensions/b.ts": "",
};

test("a package with only extensions is staged as far as the mode allows, and for pi alone", ({ scratch }) => {
  const manifest = `${newManifestText("shop")}\n[modes.lean]\nbase = "all"\ndisable = ["package-path:${KIT}:extensions/b.ts"]\n`;
  const staged = stageFor("pi", scratch, { [KIT]: EXTENSIONS }, { manifest, mode: "lean" });

  const own = join(staged.rootOf(KIT), "extensions/a.ts");
  expect(staged.launch.args).toEqual(["-e", own, "-e", staged.path("run/agentpack.mjs")]);
  const omp = stageFor("omp", scratch, { [KIT]: EXTENSIONS });
  expect(omp.launch.args).toEqual([]);
  expect(omp.row("extension", "extensions/a.ts")).toMatchObject({
    outcome: "skipped",
    notes: ["it is loaded only by pi"],
  });
});

test("a command with no placeholder still gets its arguments", ({ scratch }) => {
  const kit = plugin("kit", { "commands/go.md": markdown({ description: "Goes" }, "Go.") });

  expect(stageFor("pi", scratch, { [KIT]: kit }).read("prompts/go.md")).toMatch(/Go\.\s+\$ARGUMENTS\n$/);
});

test("what pi would misread in a server goes through a runner", ({ scratch }) => {
  const url = "https://acme.test/mcp";
  const mcpServers = {
    plain: { type: "http", url, headers: { Authorization: "Bearer ${TOKEN}" } },
    bang: { type: "http", url, headers: { Key: "!id" } },
    dollar: { command: "x", env: { PRICE: "a$b" } },
    legacy: { type: "sse", url },
  };
  const staged = stageFor("pi", scratch, { [KIT]: plugin("kit", { ".mcp.json": json({ mcpServers }) }) });

  expect(Object.keys(mcpServers).filter((name) => staged.row("mcp", name).outcome === "native")).toEqual(["plain"]);
});

test("a guard matches a server's tool as pi spells it", ({ scratch }) => {
  const hooks = { PreToolUse: [{ matcher: "mcp__my-docs__get-page", hooks: [{ type: "command", command: "x" }] }] };
  const staged = stageFor(
    "pi",
    scratch,
    { [KIT]: plugin("kit", { "hooks/hooks.json": json({ hooks }) }) },
    {
      home: { ".pi/agent/mcp.json": json({ mcpServers: { "my-docs": {} } }) },
    },
  );

  expect(staged.json("run/extension.json").hooks).toMatchObject({
    scripts: [{ matcher: "mcp__my-docs__get_page" }],
    toolPrefixes: [["mcp__my_docs__", "mcp__my-docs__"]],
  });
});

test("a hook sees each of several edits, with the file's absolute path", ({ scratch }) => {
  const edits = ["a", "b"].map((oldText) => ({ oldText, newText: "c" }));

  expect(decode({ toolName: "edit", input: { path: "@.env", edits } }, scratch)).toEqual(
    ["a", "b"].map((old_string) => ({
      tool_name: "Edit",
      tool_input: { file_path: join(scratch, ".env"), old_string, new_string: "c" },
    })),
  );
});

test.for([
  [["-e", "guard.ts", "-c", "--", "-e", "text"], undefined, ["-e", "guard.ts"]],
  [["-xt", "bash", "--no-mcp"], ["read"], ["-xt", "bash", "--no-mcp", "--tools", "read"]],
  [
    ["--tools", "read,delegate"],
    ["read", "bash"],
    ["--tools", "read"],
  ],
  [["--tools", "read,delegate"], undefined, ["--tools", "read"]],
  [[], [], ["--no-tools"]],
])("a subagent keeps the limits of a pi started with %j", ([args, tools, expected]) => {
  const parent = { args, activeTools: () => ["read", "delegate"] };

  expect(childArguments({ name: "scout", tools }, parent, {}).slice(0, -3)).toEqual(expected);
});
