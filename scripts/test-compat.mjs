// Builds the last release from Git history, then runs test/compat, which compares this build with it.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { extract } from "tar";
import { fail, node, npm, root } from "./support.mjs";

/** The commit of the last release. docs/contributing/releasing.md says when it moves. */
const RELEASE = "83f80b0e9344e2c12cdbebcc3767d5c47e12c9d7";

// Outside the checkout, where the release cannot resolve a library of the current build.
const cache = resolve(process.env.AGENTPACK_TEST_RELEASES_DIR || join(homedir(), ".cache", "agentpack-test-releases"));
const release = join(cache, RELEASE);

if (!existsSync(release)) buildRelease();
const vitest = join(root, "node_modules", "vitest", "vitest.mjs");
node([vitest, "run", "--config", "test/compat/vitest.config.ts", ...process.argv.slice(2)], {
  env: { ...process.env, AGENTPACK_TEST_RELEASE: release },
});

/** The folder appears by a rename, so one that exists is complete. */
function buildRelease() {
  requireCommit();
  console.error(`Building the release ${RELEASE.slice(0, 7)} in ${cache}`);
  mkdirSync(cache, { recursive: true });
  const draft = mkdtempSync(join(cache, "draft-"));
  process.on("exit", () => rmSync(draft, { recursive: true, force: true }));

  const archive = join(draft, "source.tar");
  const { status, stderr } = git("archive", "--output", archive, RELEASE);
  if (status !== 0) fail(`git archive failed:\n${stderr}`);
  extract({ file: archive, cwd: draft, sync: true, preserveOwner: false });
  rmSync(archive);

  npm(["ci", "--prefix", draft, "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"], { cwd: draft });
  npm(["run", "--prefix", draft, "build"], { cwd: draft });
  try {
    renameSync(draft, release);
  } catch (error) {
    // Another run has built the same commit meanwhile.
    if (error.code !== "ENOTEMPTY" && error.code !== "EEXIST") throw error;
  }
}

function requireCommit() {
  if (git("cat-file", "-e", `${RELEASE}^{commit}`).status === 0) return;
  const problem = `The compatibility tests build the last release, commit ${RELEASE.slice(0, 7)}, from Git history.`;
  const remedy = {
    true: "This clone is shallow and lacks it. Run `git fetch --unshallow`, or set `fetch-depth: 0` in GitHub Actions.",
    false: `This clone lacks it. Run \`git fetch origin ${RELEASE}\`.`,
  }[git("rev-parse", "--is-shallow-repository").stdout.trim()];
  fail(`${problem}\n${remedy ?? "This folder has no Git history. Run them in a clone of the repository."}`);
}

function git(...args) {
  const result = spawnSync("git", args, { cwd: root, encoding: "utf8" });
  if (result.error) fail(`The compatibility tests need Git on PATH: ${result.error.message}`);
  return result;
}
