// Each command's way to the write guard, and the links and ignored files that `eject` meets in real projects.
import { execFileSync } from "node:child_process";
import { lstatSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { executable, json, link, listFiles, markdown, plugin, skill } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";

const KIT = plugin("kit", {
  ".claude-plugin/plugin.json": json({ name: "kit", version: "1.0.0", description: "A kit" }),
  "skills/notes/SKILL.md": skill("notes"),
  "skills/notes/pre-commit": executable("#!/bin/sh\n"),
});
const git = ({ dir, user }, ...args) => execFileSync("git", args, { cwd: dir, env: user.env });
const contents = (dir) =>
  listFiles(dir).map((file) => [file, lstatSync(join(dir, file)).isFile() && readFileSync(join(dir, file), "utf8")]);

test.beforeEach(({ project, user }) => {
  user.project("shop/kit").write(KIT);
  project.write({ "agentpack.toml": '[dependencies]\nkit = { path = "kit" }\n' });
  git(project, "init", "--quiet", "--template=");
});

test.for([
  ["eject claude", { ".claude/skills/notes": link("../../.git/hooks"), ".git/hooks/keep": "" }, "Git's own folder"],
  ["eject codex", { "AGENTS.md": link(".agents/AGENTS.md"), ".agents/AGENTS.md": "Mine" }, "into itself"],
  ["lock", { "pack.lock": link("../outside/victim") }, "out of the project"],
  ["lock", { "pack.lock": link("notes.txt"), "notes.txt": "Mine" }, "a link to another file"],
  ["init --project-root new", { "new/pack.lock": link("../../outside/absent") }, "out of the project"],
  ["lock", { "pack.lock": link("../outside/pack.lock"), "../outside/pack.lock": "" }, "out of the project"],
  ["worktree sync", { ".agents/environments/a.yaml": "setup: x", ".cursor": link(".git") }, "Git's own folder"],
  ["extra sync-claude", { ".agents/skills/a/SKILL.md": skill("a"), ".claude": link(".git") }, "Git's own folder"],
  ["build kit", { "kit/artifact": link("../../outside/empty"), "../outside/empty/.git": "" }, "out of the project"],
])("`%s` is not led astray by a link (%#)", async ([line, files, cause], { project, user }) => {
  project.write({ "../outside/victim": "Mine", ...files });
  const state = () => [project.dir, join(user.dir, "outside")].map(contents);
  const before = state();

  expect(await project.run(...line.split(" "))).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(cause) });
  expect(state()).toEqual(before);
});

test("a manifest and a lock that are kept together elsewhere are written there", async ({ project }) => {
  const files = ["agentpack.toml", "pack.lock"].map((name) => [`app/${name}`, link(`../../dotfiles/${name}`)]);
  project.write({ ...Object.fromEntries(files), "../dotfiles/agentpack.toml": 'name = "a"\n' });

  await project.succeed("add", "../kit", "--no-sync", { cwd: "app" });

  for (const name of ["agentpack.toml", "pack.lock"]) expect(project.read(`../dotfiles/${name}`)).toContain("kit");
});

test("a plugin is not installed through a project's link", async ({ project }) => {
  await project.succeed("build", "kit", "--target", "amp");
  project.write({ ".amp": link(".git") });
  const { stderr } = await project.run("install", "amp", "--from", "kit/artifact", "--scope", "project");
  expect([stderr, project.has(".git/plugins")]).toEqual([expect.stringContaining("Git's own folder"), false]);
});

test("a link that poses as a killed build's leftover does not move the repository", async ({ project }) => {
  await project.succeed("build", "kit");
  project.write({ "kit/.previous-artifact.99999999-a.tmp": link("..") });
  await project.run("build", "kit");
  expect(project.has(".git/HEAD")).toBe(true);
});

test("worktree sync --force replaces a link, and not the file that it leads to", async ({ project }) => {
  project.write({
    ".agents/environments/a.yaml": "setup: x",
    ".cursor/worktrees.json": link("../a.json"),
    "a.json": "{}",
  });
  await project.succeed("worktree", "sync", "--force");
  expect(project.read("a.json")).toBe("{}");
});

test.for([
  [{ ".agents/skills/mine/SKILL.md": skill("mine"), ".claude/skills": link("../.agents/skills") }],
  [{ ".agents/skills/mine/SKILL.md": skill("mine"), ".claude/skills/mine": link("../../.agents/skills/mine") }],
  [{ ".claude/skills/mine/SKILL.md": skill("mine"), ".agents/skills": link("../.claude/skills") }],
])("eject works where the skill folders are linked (%#)", async ([files], { project }) => {
  project.write(files);
  await project.succeed("lock");
  const before = contents(project.dir);

  for (const agents of [["claude"], ["claude", "codex"]]) {
    await project.succeed("eject", ...agents);
    await project.succeed("eject", "--check");
    for (const name of ["mine", "notes"]) expect(project.read(`.claude/skills/${name}/SKILL.md`)).toBe(skill(name));
    const own = (await project.json("status")).items.filter((row) => row.package === ".agents");
    expect(new Set(own.map(({ name }) => name))).toEqual(new Set(["mine"]));
  }
  await project.succeed("eject", "--remove");
  expect(contents(project.dir)).toEqual(before);
});

test("eject leaves out what Git ignores, and says so", async ({ project }) => {
  project.write({
    ".gitignore": ".env\n*.local.md\n",
    ".git/info/exclude": "/.agents/skills/personal/\n",
    ".env": "PRIVATE",
    ".agents/rules/me.local.md": markdown({ alwaysApply: true }, "PRIVATE"),
    ".agents/rules/team.local.md": markdown({ alwaysApply: true }, "Tracked all the same"),
    ".agents/skills/personal/SKILL.md": skill("personal", "PRIVATE"),
    ".agents/skills/team/SKILL.md": skill("team"),
    ".agents/skills/team/.env": "PRIVATE",
    ".agents/skills/team/linked": link("../../../.env"),
    ".agents/skills/team/config": link("../../../.git/config"),
  });
  git(project, "add", "--force", ".agents/rules/team.local.md");
  const holders = () => contents(project.dir).filter(([, text]) => /PRIVATE/.test(text));
  const before = holders();

  expect((await project.succeed("eject")).stderr).toContain(".agents/skills/team/.env");
  expect(holders()).toEqual(before);
  expect(listFiles(join(project.dir, ".claude/skills/team"))).toEqual(["SKILL.md"]);
  expect(project.read("AGENTS.md")).toContain("Tracked all the same");
});

test("before `git init`, .gitignore counts, and a server that an ignored one hid needs approval", async ({ user }) => {
  const project = user.project("new");
  project.write({
    "agentpack.toml": '[mcp.servers.db]\ncommand = "shared"\n',
    ".gitignore": "/.agents/mcp.json\n",
    ".agents/mcp.json": json({ db: { command: "personal" } }),
  });
  expect((await project.run("eject", "claude", { env: { AGENTPACK_TRUST: "" } })).stderr).toContain("shared");
  await project.succeed("eject", "claude");
  expect(project.read(".mcp.json")).toContain('"shared"');
});

test.for([
  [".claude/skills", "../.agents/skills", []],
  [".claude/skills/mine", "../../.agents/skills/mine", ["--remove"]],
  [".claude/skills/mine/SKILL.md", "../../../.agents/skills/mine/SKILL.md", []],
  [".claude/commands", "../.agents/commands", []],
])("linking %s after an eject costs no original", async ([path, target, flags], { project }) => {
  const originals = { ".agents/skills/mine/SKILL.md": skill("mine"), ".agents/commands/go.md": "Go" };
  project.write(originals);
  await project.succeed("eject", "claude");
  rmSync(join(project.dir, path), { recursive: true });
  project.write({ [path]: link(target) });

  expect((await project.json("status")).items).toContainEqual(expect.objectContaining({ name: "mine" }));
  await project.succeed("eject", ...flags);
  for (const [file, text] of Object.entries(originals)) expect(project.read(file)).toBe(text);
});

test("an identical copy of a skill stays the user's", async ({ project }) => {
  project.write({ ".agents/skills/mine/SKILL.md": skill("mine"), ".claude/skills/mine/SKILL.md": skill("mine") });
  for (const argument of ["claude", "--check", "--remove"]) await project.succeed("eject", argument);
  expect(project.read(".claude/skills/mine/SKILL.md")).toBe(skill("mine"));
});

test("a pending record is kept from Git, and a damaged one is to be deleted", async ({ project }) => {
  const pending = ".agentpack/eject/manifest.json.pending";
  await project.succeed("eject", "claude");
  project.write({ [pending]: "" });
  expect(String(git(project, "check-ignore", pending))).toContain(pending);
  expect((await project.run("eject")).stderr).toMatch(/pending.*damaged\nhint: Delete that file/);
});

test("links of the manifest and the lock that Git tracks do not leave the project", async ({ project }) => {
  const files = ["agentpack.toml", "pack.lock"].map((name) => [`app/${name}`, link(`../../other/${name}`)]);
  project.write({ ...Object.fromEntries(files), "../other/agentpack.toml": 'name = "a"\n' });
  git(project, "add", "app");

  expect((await project.run("add", "../kit", "--no-sync", { cwd: "app" })).stderr).toContain("does not track");
  expect([project.read("../other/agentpack.toml"), project.has("../other/pack.lock")]).toEqual(['name = "a"\n', false]);
});

test("an agent is not started to write its settings through a link", async ({ project }) => {
  await project.succeed("build", "kit", "--target", "claude");
  const victim = link("../../victim.json");
  project.write({ ".claude/settings.json": victim, ".claude/settings.local.json": victim, "../victim.json": "{}" });
  for (const line of ["install claude --from kit/artifact --scope project", "uninstall claude kit --scope local"]) {
    const { stderr } = await project.run(...line.split(" "));
    expect(stderr).toContain("out of the project");
    expect(stderr).not.toContain("Running");
  }
});

test("worktree sync leaves out a spec that Git ignores, and says so", async ({ project }) => {
  project.write({
    ".gitignore": "*.local.yaml\n",
    ".agents/environments/a.yaml": "setup: shared",
    ".agents/environments/me.local.yaml": "setup: PRIVATE",
  });
  expect((await project.succeed("worktree", "sync")).stderr).toMatch(/Git ignores.*\n.*me.local.yaml/);
  expect(contents(project.dir).filter(([, text]) => /PRIVATE/.test(text))).toHaveLength(1);
  expect(project.read(".cursor/worktrees.json")).toContain("shared");
});
