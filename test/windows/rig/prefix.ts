// One Wine prefix for the run, with a server that stays up between commands.
import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { scratchDirectory } from "../../rig/files.ts";

export const wineEnv = (prefix) => ({
  PATH: process.env.PATH,
  HOME: prefix,
  LANG: "C.UTF-8",
  WINEPREFIX: prefix,
  WINEDEBUG: "-all",
  // No offers to download Mono or Gecko, and no menu entries.
  WINEDLLOVERRIDES: "mscoree,mshtml,winemenubuilder.exe=",
});

export default function setUp({ provide }) {
  const scratch = scratchDirectory();
  const prefix = join(scratch, "wine");
  mkdirSync(prefix);
  const run = (program, ...args) => execFileSync(program, args, { env: wineEnv(prefix), stdio: "ignore" });
  function tearDown() {
    // This ends the processes of this prefix only.
    run("wineserver", "--kill");
    run("wineserver", "--wait");
    rmSync(scratch, { recursive: true, force: true });
  }

  // If the run is killed, the server ends by itself after these seconds.
  run("wineserver", "--persistent=60");
  try {
    // Node refuses to start on the Windows 7 that Wine 8 claims to be.
    run("wine", "winecfg", "-v", "win10");
  } catch (error) {
    tearDown();
    throw error;
  }
  provide("winePrefix", prefix);
  return tearDown;
}
