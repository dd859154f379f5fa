// Installs the working tree as users do. It needs npm's registry, which is why `npm test` leaves it out.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, lstatSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "vitest";
import { REPOSITORY } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { start } from "../rig/user.ts";
import { expectWorkingGateway } from "./gateway.ts";

const SOURCES = {
  "a tarball from `npm pack`": (clone, scratch) => {
    const name = run("npm", ["pack", "--pack-destination", scratch], clone).trim().split("\n").at(-1);
    return join(scratch, name);
  },
  "a Git URL": (clone) => `git+${pathToFileURL(clone)}`,
};

test.for(Object.keys(SOURCES))("installs and reinstalls from %s", async (source, { scratch, newUser }) => {
  const spec = SOURCES[source](freshClone(join(scratch, "clone")), scratch);
  const prefix = join(scratch, "prefix");
  rmSync(join(scratch, "clone", "node_modules"), { recursive: true, force: true });

  for (const round of ["fresh", "again"]) {
    run("npm", ["install", "--global", "--prefix", prefix, "--no-audit", "--no-fund", spec], scratch);

    const installed = join(prefix, "lib", "node_modules", "agentpack");
    expect(lstatSync(installed).isDirectory(), round).toBe(true);
    expect(existsSync(join(installed, "node_modules", "esbuild")), round).toBe(false);

    const user = newUser(round);
    const project = user.project();
    cpSync(join(REPOSITORY, "example"), join(project.dir, "kit"), { recursive: true });
    const agentpack = (...args) =>
      start(join(prefix, "bin", "agentpack"), args, { cwd: project.dir, env: user.env }).done;
    const added = await agentpack("add", "./kit");
    expect(added.exitCode, added.stderr).toBe(0);
    const { items } = JSON.parse((await agentpack("status", "--json")).stdout);
    const kinds = items.filter(({ agent }) => agent === "claude").map(({ kind }) => kind);
    expect(new Set(kinds), round).toEqual(new Set(["skill", "command", "subagent", "rule", "hook", "mcp"]));
    await expectWorkingGateway(agentpack);
  }
});

/** A repository that holds the working tree as it is now, committed or not, with nothing installed or built. */
function freshClone(dir) {
  const files = run("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], REPOSITORY).split("\0");
  for (const file of files.filter((name) => name && existsSync(join(REPOSITORY, name)))) {
    cpSync(join(REPOSITORY, file), join(dir, file));
  }
  const settings = ["user.name=Acme", "user.email=dev@acme.example", "commit.gpgsign=false"].flatMap((s) => ["-c", s]);
  for (const args of [["init"], ["add", "--all"], [...settings, "commit", "--no-verify", "-m", "Snapshot"]]) {
    run("git", args, dir);
  }
  return dir;
}

/** Without what the `npm run` above this test says about itself, as from a user's shell. */
function run(command, args, cwd) {
  const ofThisRun = /^npm_(package_|lifecycle_|command$|config_(local_|global_)?prefix$)/;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !ofThisRun.test(name)));
  env.PATH = env.PATH.split(":")
    .filter((dir) => !dir.endsWith("/node_modules/.bin"))
    .join(":");
  return execFileSync(command, args, { cwd, env, encoding: "utf8", stdio: "pipe" });
}
