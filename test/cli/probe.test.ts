import { appendFileSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { executable, json, plugin, skill, writeFiles } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { installStandIns, readJson, readText } from "../rig/stand-in.ts";

const SECRET = "sk-live-0123456789abcdef";
const lists = (...skills) =>
  `console.log(${JSON.stringify(JSON.stringify({ subtype: "init", skills, slash_commands: skills, agents: [] }))})`;
const LISTS_PAYROLL = lists("kit:payroll");

/** A probed agent gets none of the user's variables, so its behaviour is in its file. */
function installClaude(user, body, version = "2.1.0") {
  const script = `#!/usr/bin/env node\nif (process.argv[2] === "--version") return console.log("${version}");\n${body}\n`;
  writeFiles(user.bin, { claude: executable(script) });
}

async function probe(project, ...args) {
  const { exitCode, stdout, stderr } = await project.run("probe", "--agent", "claude", "--json", ...args);
  return { exitCode, file: /Receipt: (.+)/.exec(stderr)?.[1], ...JSON.parse(stdout) };
}

test.beforeEach(async ({ project, user }) => {
  user.env.TMPDIR = join(user.dir, "tmp");
  mkdirSync(user.env.TMPDIR);
  writeFiles(join(project.dir, "kit"), plugin("kit", { "skills/payroll/SKILL.md": skill("payroll") }));
  await project.succeed("add", "./kit", "--no-sync");
});

test.for([
  ["fails", "process.exit(7)", [], 5, "failed", "PROBE_FAILED", "none"],
  ["hangs", "setInterval(() => {}, 1000)", ["--timeout=0.5"], 5, "timed_out", "PROBE_FAILED", "none"],
  ["prints something else", "console.log('payroll')", [], 4, "completed", "OBSERVATION_UNAVAILABLE", "none"],
  ["leaves a skill out", lists(), [], 3, "completed", "ARTIFACT_NOT_OBSERVED", "complete"],
  ["is not installed", undefined, [], 5, "failed", "BINARY_MISSING", undefined],
])("an agent that %s", async ([, body, args, exitCode, status, code, completeness], { project, user }) => {
  if (body) installClaude(user, body);

  const receipt = await probe(project, "--policy=ci", ...args);

  expect(receipt).toMatchObject({ exitCode, termination: { status }, findings: [{ code }] });
  expect(receipt.coverage.find(({ category }) => category === "skill")?.completeness).toBe(completeness);
  expect(receipt.properties.filter(({ category }) => category !== "runtime")).toEqual([]);
  expect(statSync(receipt.file).mode & 0o777).toBe(0o600);
  expect(readdirSync(user.env.TMPDIR)).toEqual([]);
});

test("an agent with no listing gives its version and the reason", async ({ project, user }) => {
  installStandIns(user, "amp");
  const { stdout } = await project.succeed("probe", "--agent", "amp");
  expect(stdout).toMatch(/^skill +none +Amp lists no skills/m);
  expect(stdout).toContain("amp 9999.0.0: ready_with_warnings");
});

test("the agent gets no secret, and not the checkout's configuration", async ({ project, user }) => {
  project.write({ ".claude/settings.json": "{}", ".claude/skills/own/SKILL.md": skill("own") });
  const seen = `[process.env, require("fs").readdirSync(".", { recursive: true })]`;
  installClaude(
    user,
    `require("fs").writeFileSync(${JSON.stringify(join(user.dir, "seen"))}, JSON.stringify(${seen}))`,
  );

  await probe(project, { env: { ANTHROPIC_API_KEY: SECRET, CLAUDE_CONFIG_DIR: user.home } });

  const [env, files] = readJson(join(user.dir, "seen"));
  expect(Object.values(env).filter((value) => value === SECRET || value.startsWith(user.home))).toEqual([]);
  expect(files.filter((file) => /\.(md|json)$/.test(file))).toEqual([".claude/skills/own/SKILL.md"]);
});

test("it needs approval like a launch", async ({ project, user }) => {
  installClaude(user, LISTS_PAYROLL);
  await project.succeed("mcp", "add", "tool", "--command", "sh", "--no-sync");
  expect(await project.run("probe", "--agent", "claude", { env: { AGENTPACK_TRUST: "" } })).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("agentpack trust"),
  });
});

test("a receipt counts until its evidence or the checkout's skills change", async ({ project, user }) => {
  installClaude(user, LISTS_PAYROLL);
  const { file, properties } = await probe(project);
  const codes = async () => {
    const { stdout } = await project.run("preflight", "--agent", "claude", "--receipt", "latest", "--json");
    return JSON.parse(stdout).findings.flatMap(({ code }) => (/^(RECEIPT|OBSERVATION)_/.test(code) ? [code] : []));
  };
  expect(await codes()).toEqual([]);

  appendFileSync(join(dirname(file), properties[0].evidence_ref), " ");
  expect(await codes()).toEqual(["OBSERVATION_UNAVAILABLE"]);

  project.write({ ".claude/skills/own/SKILL.md": skill("own") });
  expect(await codes()).toEqual(["RECEIPT_STALE"]);
});

test("a comparison lists what differs, and says when versions do", async ({ project, user }) => {
  installClaude(user, LISTS_PAYROLL);
  const { receipt_id } = await probe(project);
  installClaude(user, lists("kit:payroll", "payroll"), "2.2.0");
  await probe(project);

  const comparison = await project.json("config", "compare", receipt_id, "latest");

  expect(comparison.comparable).toBe(false);
  expect(comparison.identities.map(({ name }) => name)).toEqual(["executable_identity", "native_version"]);
  expect(comparison.properties).toEqual([
    { name: "native_catalog runtime:claude native_version", a: "2.1.0", b: "2.2.0" },
    { name: "workspace_session skill:payroll winner", a: "package", b: "ambiguous" },
  ]);
  expect((await project.succeed("config", "compare", "latest", "latest")).stdout).toBe("No differences\n");
});

test("a support export holds no path, name or secret", async ({ project, user }) => {
  installClaude(user, LISTS_PAYROLL);
  const receipt = await probe(project);
  const leak = `${project.dir} payroll ${SECRET}`;
  const target = { ...receipt.target, native_version: `2.1.0 ${leak}` };
  const findings = [{ code: leak, severity: "error", message: leak, remedy: leak }];
  project.write({ "receipt.json": json({ ...receipt, mode: leak, lock_digest: leak, target, findings }) });

  await project.succeed("support", "export", "receipt.json", "--output", "support.json");

  const file = join(project.dir, "support.json");
  expect(readText(file)).not.toMatch(/\/|payroll|kit|shop|sk-live/);
  expect(readJson(file)).toMatchObject({ adapter: "claude", native_version: "2.1.0", overall_status: "ready" });
  expect(readJson(file).properties).toHaveLength(receipt.properties.length);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect((await project.run("support", "export", "latest", "--output", "receipt.json")).exitCode).toBe(2);
});
