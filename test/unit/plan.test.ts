import { existsSync, lstatSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { describe, expect } from "vitest";
import { executable, json, markdown, plugin, skill } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { stageFor } from "../rig/plan.ts";
import { readText } from "../rig/stand-in.ts";

const ONE_PLUGIN = { manifest: "" };
const fieldsOf = (text) => load(text.split("---\n")[1]);

describe("skills", () => {
  test("one that needs no change keeps its bytes and execute bits", ({ scratch }) => {
    const text = markdown(
      { name: "pdf", description: "'Reads PDFs'   ", "x-team": "docs" },
      "No final newline",
    ).trimEnd();
    const staged = stageFor("claude", scratch, { pdf: { "SKILL.md": text, "scripts/go.sh": executable("#!/bin/sh") } });

    expect(staged.read("plugins/pdf/skills/pdf/SKILL.md")).toBe(text);
    expect(statSync(staged.path("plugins/pdf/skills/pdf/scripts/go.sh")).mode & 0o777).toBe(0o755);
  });

  test("a damaged one arrives as valid YAML in UTF-8, named like its folder", ({ scratch }) => {
    const text =
      "\ufeff---\r\nname: Other Name\r\ndescription: Use when: tests fail\r\nargument-hint: [a] [b]\r\nteam: x\r\n---\r\nBody\r\n";
    const staged = stageFor("codex", scratch, {
      kit: plugin("kit", { "skills/fix/SKILL.md": Buffer.from(text, "utf16le"), "skills/fix/a.txt": "a" }),
    });

    const file = "kit/local/skills/fix/SKILL.md";
    expect(fieldsOf(staged.read(file))).toEqual({
      name: "fix",
      description: "Use when: tests fail",
      "argument-hint": "[a] [b]",
      team: "x",
    });
    expect(lstatSync(staged.path(file)).isFile()).toBe(true);
    expect(staged.read("kit/local/skills/fix/a.txt")).toBe("a");
  });

  test("`../` references resolve from the path that the agent sees, or are made absolute", ({ scratch }) => {
    const kit = (name) =>
      plugin(name, {
        [`skills/${name}/SKILL.md`]: skill(
          name,
          "See ../../shared/ref.md, [b](../common/b.md) and `../../agents/helper.md`.",
        ),
        "shared/ref.md": `ref of ${name}`,
        "skills/common/b.md": `b of ${name}`,
        "agents/helper.md": markdown({ description: "Helps" }, "Help."),
      });
    const staged = stageFor("claude", scratch, { one: kit("one"), two: kit("two") }, ONE_PLUGIN);

    expect(staged.read("plugin/skills/one/../../shared/ref.md")).toBe("ref of one");
    expect(staged.read("plugin/skills/one/../common/b.md")).toBe("b of one");
    expect(staged.read("plugin/skills/one/SKILL.md")).toContain(
      `See ../../shared/ref.md, [b](../common/b.md) and \`${staged.rootOf("one")}/agents/helper.md\``,
    );
    expect(staged.read("plugin/skills/two/SKILL.md")).toContain(
      `See ${staged.rootOf("two")}/shared/ref.md, [b](${staged.rootOf("two")}/skills/common/b.md)`,
    );
  });

  test("one that only the user may call stays so on both agents", ({ scratch }) => {
    const kit = plugin("kit", {
      "skills/a/SKILL.md": markdown({ name: "a", description: "A", "disable-model-invocation": true }, "A"),
      "skills/a/agents/notes.md": "notes",
      "skills/b/SKILL.md": skill("b"),
      "skills/b/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n",
    });
    const codex = stageFor("codex", scratch, { kit });

    expect(load(codex.read("kit/local/skills/a/agents/openai.yaml"))).toEqual({
      policy: { allow_implicit_invocation: false },
    });
    expect(codex.read("kit/local/skills/a/agents/notes.md")).toBe("notes");
    expect(
      fieldsOf(stageFor("claude", scratch, { kit }).read("plugins/kit/skills/b/SKILL.md"))["disable-model-invocation"],
    ).toBe(true);
  });
});

describe("names", () => {
  test("the first package keeps a contested one, identical items merge, and nothing is lost", ({ scratch }) => {
    const kit = (name, body, data = "") =>
      plugin(name, { "skills/review/SKILL.md": skill("review", body), "skills/review/data": data });
    const staged = stageFor(
      "claude",
      scratch,
      {
        a: kit("a", "A"),
        b: kit("b", "B"),
        c: kit("c", "B"),
        d: kit("d", "A", "other"),
      },
      ONE_PLUGIN,
    );

    expect(staged.report.map((row) => row.deliveredAs).sort()).toEqual(
      ["b-review", "b-review", "d-review", "review"].map((name) => `agentpack:${name}`),
    );
    expect(fieldsOf(staged.read("plugin/skills/b-review/SKILL.md")).name).toBe("b-review");
    expect(staged.warnings[0]).toMatch(/^a and b both have the skill `review`;.* the second arrives as `b-review`$/);
  });

  test("a command gives way to a skill of its name, and a packaged item to the user's", ({ scratch }) => {
    const kit = plugin("kit", {
      "skills/ship/SKILL.md": skill("ship"),
      "commands/ship.md": "Ship it",
      ".mcp.json": json({ db: { command: "x" } }),
    });
    const staged = stageFor(
      "codex",
      scratch,
      { kit },
      { home: { ".codex/config.toml": '[mcp_servers.db]\ncommand = "mine"' } },
    );

    expect(staged.row("command", "ship")).toMatchObject({
      outcome: "converted",
      deliveredAs: "kit:ship-command",
    });
    expect(staged.row("mcp", "db").outcome).toBe("skipped");
    expect(staged.launch.args.join()).not.toContain("mcp_servers");
  });

  test("a package's references to its own root, servers and items follow it into the bundle", ({ scratch }) => {
    const kit = plugin("kit", {
      "commands/go.md":
        "Run ${CLAUDE_PLUGIN_ROOT}/x, ask kit:helper, not kit:other, call mcp__plugin_kit_db__query or mcp__else__y.",
      "agents/helper.md": markdown({ description: "Helps", tools: "Read, mcp__db__query, mcp__db" }, "Help."),
      ".mcp.json": json({ db: { command: "x" } }),
    });
    const staged = stageFor("claude", scratch, { kit }, ONE_PLUGIN);

    expect(staged.read("plugin/commands/go.md")).toContain(
      `Run ${staged.rootOf("kit")}/x, ask agentpack:helper, not kit:other, call mcp__plugin_agentpack_db__query or mcp__else__y.`,
    );
    expect(fieldsOf(staged.read("plugin/agents/helper.md"))).toEqual({
      name: "helper",
      description: "Helps",
      tools: ["Read", "mcp__plugin_agentpack_db__query", "mcp__plugin_agentpack_db"],
    });
  });
});

test.for([
  ["Fix $1 in $2", "Fix $0 in $1"],
  ["Fix $0 in $1", "Fix $0 in $1"],
  ["It costs $1.50, $5k or $10: `awk '{print $1}'`", "It costs $1.50, $5k or $10: `awk '{print $1}'`"],
])("Claude Code counts the arguments of %j from zero", ([body, delivered], { scratch }) => {
  const staged = stageFor("claude", scratch, {
    kit: plugin("kit", { "commands/go.md": markdown({ description: "Go" }, body) }),
  });

  expect(staged.read("plugins/kit/commands/go.md").split("---\n")[2]).toBe(`${delivered}\n`);
});

test("a command that becomes a skill explains its placeholders and runs nothing", ({ scratch }) => {
  const staged = stageFor("codex", scratch, {
    kit: plugin("kit", { "commands/go.md": "Fix $ARGUMENTS. State: !`git status`" }),
  });

  expect(staged.read("kit/local/skills/go/SKILL.md")).toMatch(
    /`\$ARGUMENTS` stands for.*State: \(run `git status` and use its output here\)/s,
  );
});

test("a mode leaves out items and their files", ({ scratch }) => {
  const kit = plugin("kit", {
    "skills/a/SKILL.md": skill("a"),
    "skills/b/SKILL.md": skill("b"),
    ".mcp.json": json({ db: { command: "x" } }),
  });
  const manifest = '[modes.lean]\ndisable = ["package:kit"]\nenable = ["package-path:kit:skills/a"]';
  const staged = stageFor("claude", scratch, { kit }, { manifest, mode: "lean" });

  expect(staged.report.map((row) => row.name)).toEqual(["a"]);
  expect(readdirSync(join(staged.rootOf("kit"), "skills"))).toEqual(["a"]);
});

describe("servers", () => {
  const serversOf = (agent, scratch, servers, options) =>
    stageFor(agent, scratch, { kit: plugin("kit", { ".mcp.json": json(servers), "server.js": "" }) }, options);

  test("Codex is given variables by name where it can be, and a runner where not", ({ scratch }) => {
    const { launch, path, row } = serversOf(
      "codex",
      scratch,
      {
        plain: { command: "x", env: { TOKEN: "${TOKEN}" } },
        renamed: { command: "x", env: { TOKEN: "${OTHER:-none}" } },
        web: {
          url: "https://mcp.example",
          headers: { Authorization: "Bearer ${TOKEN}", "X-Key": "${KEY}", "X-Team": "a" },
        },
      },
      { env: { TOKEN: "t", KEY: "k" } },
    );

    expect(launch.args.filter((arg) => arg !== "-c")).toEqual([
      'mcp_servers.plain={command="x",args=[],env={},env_vars=["TOKEN"]}',
      `mcp_servers.renamed={command="${process.execPath}",args=["${path("run/mcp-run.cjs")}","--spec","${path("run/servers/renamed.json")}"],env={},env_vars=["OTHER"]}`,
      'mcp_servers.web={url="https://mcp.example",http_headers={},env_http_headers={X-Key="KEY",X-Team="AGENTPACK_SECRET_HEADER_1"},bearer_token_env_var="TOKEN"}',
    ]);
    expect(row("mcp", "renamed").outcome).toBe("converted");
  });

  test("a header whose variable is empty is not sent", ({ scratch }) => {
    const web = {
      url: "https://mcp.example",
      headers: { Authorization: "Bearer ${TOKEN:-}", "X-Tier": "${TIER:-free}" },
    };

    expect(serversOf("claude", scratch, { web }).json("plugins/kit/.mcp.json").mcpServers.web.headers).toEqual({
      "X-Tier": "free",
    });
  });

  test("relative paths start in the package, or at the manifest", ({ scratch }) => {
    const manifest =
      '[mcp.servers.own]\ncommand = "node"\nargs = ["tools/db.js"]\n[mcp.servers.off]\ncommand = "x"\ndisabled = true';
    const staged = serversOf(
      "claude",
      scratch,
      { kit: { command: "node", args: ["./server.js", "./theirs"] }, off: { command: "y" } },
      { manifest },
    );

    const { mcpServers } = staged.json("plugin/.mcp.json");
    expect(Object.keys(mcpServers)).toEqual(["kit", "own"]);
    expect(mcpServers.kit.args).toEqual([join(staged.rootOf("kit"), "server.js"), "./theirs"]);
    expect(JSON.parse(readText(mcpServers.own.args[2])).definition.cwd).toBe(staged.project);
  });
});

test("a language server is skipped by name where the agent has none", ({ scratch }) => {
  const kit = plugin("kit", { ".lsp.json": json({ go: { command: "gopls", extensionToLanguage: { ".go": "go" } } }) });
  const codex = stageFor("codex", scratch, { kit });

  expect(codex.report).toMatchObject([
    { kind: "lsp", name: "go", outcome: "skipped", notes: ["Codex has no language servers"] },
  ]);
  expect(existsSync(codex.path("kit"))).toBe(false);
  expect(stageFor("claude", scratch, { kit }).json("plugins/kit/.lsp.json").go).toMatchObject({
    command: "gopls",
    extensionToLanguage: { ".go": "go" },
  });
});
