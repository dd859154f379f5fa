// Makes a clone ready to run: installs the dependencies unless they are there, then builds.
import { copyFileSync, lstatSync, mkdirSync, readFileSync, realpathSync, unlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { node, npm, root } from "./support.mjs";

const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

if (!hasDependencies()) installLocked(root, "--include=dev");
node([join(root, "scripts", "build.mjs")]);
mendGlobalInstall();

function hasDependencies() {
  return Object.entries({ ...manifest.dependencies, ...manifest.devDependencies }).every(([name, version]) => {
    try {
      return JSON.parse(readFileSync(join(root, "node_modules", name, "package.json"), "utf8")).version === version;
    } catch (error) {
      if (error.code === "ENOENT") return false;
      throw error;
    }
  });
}

/** Under `npm install -g` or `npm pack --dry-run`, this npm would inherit that flag. */
function installLocked(dir, selection) {
  const flags = ["--global=false", "--dry-run=false", "--ignore-scripts", "--no-audit", "--no-fund"];
  npm(["ci", "--prefix", dir, selection, ...flags], { stdio: ["ignore", process.stderr, process.stderr] });
}

/**
 * For `npm install -g git+…`, npm 11 prepares a temporary clone with an inner install that inherits global mode. That
 * leaves a link to the clone where the package belongs, so npm unpacks into the clone and then deletes it. The outer
 * run of this script comes between the two, and puts a real folder there.
 */
function mendGlobalInstall() {
  const { npm_config_global, npm_config_global_prefix, _PACOTE_NO_PREPARE_: isInnerRun } = process.env;
  if (npm_config_global !== "true" || isInnerRun || !basename(root).startsWith("git-clone")) return;
  const lib = process.platform === "win32" ? "" : "lib";
  const target = join(npm_config_global_prefix, lib, "node_modules", manifest.name);
  const isLink = lstatSync(target, { throwIfNoEntry: false })?.isSymbolicLink();
  if (!isLink || realpathSync(target) !== realpathSync(root)) return;

  unlinkSync(target);
  mkdirSync(target);
  for (const file of ["package.json", "package-lock.json"]) copyFileSync(join(root, file), join(target, file));
  installLocked(target, "--omit=dev");
}
