// Shared by the scripts. Some run before anything is installed, so this loads no library.
import { spawnSync } from "node:child_process";
import { join } from "node:path";

export const root = join(import.meta.dirname, "..");

export function fail(message) {
  console.error(message);
  process.exit(1);
}

/** Runs Node, and ends this process if that fails. */
export function node(args, options) {
  const { status } = spawnSync(process.execPath, args, { cwd: root, stdio: "inherit", ...options });
  if (status !== 0) process.exit(status ?? 1);
}

/** Runs the npm that started this script. Through Node, since Windows would need a shell for `npm.cmd`. */
export function npm(args, options) {
  if (!process.env.npm_execpath) fail("Run this script through npm: see the scripts in package.json.");
  node([process.env.npm_execpath, ...args], options);
}
