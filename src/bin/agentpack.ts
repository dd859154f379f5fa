// The command. It handles a warm launch by itself, with no library, and hands anything else to the full program.
import { join } from "node:path";
import { mirrorExit } from "../base/foreground.ts";
import { withoutLaunchVariables } from "../launch/outer-env.ts";
import { launchWarm } from "../launch/warm.ts";
import { program } from "./program.ts";

const launched = tryWarmLaunch();
if (launched) {
  launched.then((exit) => {
    process.exitCode = mirrorExit(exit);
  }, runFullProgram);
} else runFullProgram();

function tryWarmLaunch() {
  try {
    return launchWarm(process.argv.slice(2), process.cwd(), withoutLaunchVariables(process.env), program);
  } catch {
    // No agent has started. The full program meets the same fault and can explain it.
    return undefined;
  }
}

function runFullProgram(): void {
  require(join(program.dir, "main.cjs"));
}
