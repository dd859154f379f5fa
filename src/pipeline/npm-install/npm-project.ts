// Has the user's npm work on a locked tree: it describes the tree as a project of npm's, and runs npm there.
import { rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Env } from "../../base/env.ts";
import { AgentpackError, messageOf } from "../../base/errors.ts";
import { findExecutable } from "../../base/executable.ts";
import { runProgramSync } from "../../base/run-program.ts";
import { withoutAllowScripts } from "../npm/allow-scripts.ts";
import { withFirstOnPath } from "./scripts.ts";
import { nameAt, publishedName, type TreeEntry } from "./spec.ts";

const LINES_SHOWN = 20;
const ANY_ADDRESS = { npm_config_allow_remote: "all" };

/** Fetches exactly these packages, and runs none of their scripts. */
export function npmCi(dir: string, entries: TreeEntry[], env: Env, failure: string): void {
  const fromOwnRegistry = entries.map((entry) => ({
    entry,
    resolved: publishedName(entry) ? undefined : entry.resolved,
  }));
  writeProject(dir, fromOwnRegistry, {});
  // The lock has chosen each version and holds its hash, so npm's rules for choosing do not apply.
  const install = (anyAge: string) =>
    runNpm(["ci", "--ignore-scripts", "--prefer-offline", anyAge], dir, { ...env, ...ANY_ADDRESS }, failure);
  try {
    install("--before=9999-12-31");
  } catch (error) {
    // Some releases of npm 11 refuse to have both settings, even if they come from different places.
    if (!messageOf(error).includes("--min-release-age cannot be provided")) throw error;
    install("--min-release-age=0");
  }
}

/** Runs the install scripts of `allowed`, which are among the unpacked `entries`. */
export function npmRebuild(dir: string, entries: TreeEntry[], allowed: TreeEntry[], env: Env, failure: string): void {
  // npm knows a registry's package by its published name, never by an alias, and any other by its address.
  const keys = allowed.flatMap((entry) => [publishedName(entry) ?? [], entry.resolved ?? []].flat());
  const allowScripts = Object.fromEntries(keys.map((key) => [key, true]));
  writeProject(
    dir,
    entries.map((entry) => ({ entry, resolved: entry.resolved })),
    { allowScripts },
  );
  // npm would prefer the addresses that `npm ci` has left here.
  rmSync(join(dir, "node_modules", ".package-lock.json"), { force: true });
  // Otherwise npm 12 exits with 0 after it has blocked a script.
  const settings = { npm_config_strict_allow_scripts: "true" };
  runNpm(["rebuild", "--ignore-scripts=false"], dir, { ...env, ...settings }, failure);
}

function writeProject(dir: string, placed: { entry: TreeEntry; resolved?: string }[], manifest: object): void {
  // npm drops what nothing depends on, and the lock has no edges. So each package depends on those directly below it.
  const dependenciesOf = (parent: string) =>
    Object.fromEntries(
      placed
        .filter(({ entry: { path } }) => path === `${parent}node_modules/${nameAt(path)}`)
        .map(({ entry }) => [nameAt(entry.path), requestFor(entry)]),
    );
  const root = { dependencies: dependenciesOf("") };
  const packages = placed.map(({ entry, resolved }) => {
    const { path, version, integrity } = entry;
    const name = publishedName(entry);
    return [path, { name, version, integrity, resolved, dependencies: dependenciesOf(`${path}/`) }];
  });
  const lock = { lockfileVersion: 3, packages: { "": root, ...Object.fromEntries(packages) } };
  writeFileSync(join(dir, "package.json"), JSON.stringify({ ...root, ...manifest }));
  writeFileSync(join(dir, "package-lock.json"), JSON.stringify(lock));
}

function requestFor(entry: TreeEntry): string | undefined {
  const name = publishedName(entry);
  return name && name !== nameAt(entry.path) ? `npm:${name}@${entry.version}` : entry.version;
}

/**
 * npm runs under our Node, for whose ABI it must build. Its output is shown only if it fails. A setting that some
 * versions lack goes into `env`, since npm refuses an unknown flag.
 */
function runNpm(args: string[], dir: string, env: Env, failure: string): void {
  const npm = findExecutable("npm", env, dir);
  if (!npm) throw new AgentpackError("NPM_MISSING", `${failure}: there is no \`npm\` on PATH`, { hint: "Install npm" });
  const settings = ["--prefix", dir, "--global=false", "--no-audit", "--no-fund", "--no-update-notifier"];
  const { status, stderr, error } = runProgramSync(npm, [...args, ...settings], {
    cwd: dir,
    env: withFirstOnPath(withoutAllowScripts(env), dirname(process.execPath)),
    stdio: ["ignore", "ignore", "pipe"],
  });
  if (status === 0) return;
  const lines = (error?.message ?? stderr).trim().split("\n").slice(-LINES_SHOWN);
  throw new AgentpackError("NPM_FAILED", [`${failure}:`, ...lines].join("\n  "), {
    hint: "Fix the problem that npm reports, then start the agent again",
  });
}
