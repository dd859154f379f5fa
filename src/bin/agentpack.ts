// The command. It handles a warm launch by itself, with no library, and hands anything else to the full program.
import { join } from "node:path";
import { mirrorExit } from "../base/foreground.ts";
import { locateHome } from "../model/home.ts";
import { parseLaunchLine } from "../pipeline/launch/line.ts";
import { withoutLaunchVariables } from "../pipeline/launch/outer-env.ts";
import { launchWarm } from "../pipeline/launch/warm.ts";
import { createLoader } from "./code-cache.ts";
import { program } from "./program.ts";

const [command, flag, , separator = "--"] = process.argv.slice(2);
const startsServer = command === "mcp-exec" && flag === "--spec" && separator === "--";
const launched = !startsServer && tryWarmLaunch();
if (launched) {
  launched.then((exit) => {
    process.exitCode = mirrorExit(exit);
  }, runFullProgram);
} else if (startsServer) require(join(program.dir, "runtime", "mcp-exec.cjs"));
else runFullProgram();

function tryWarmLaunch() {
  try {
    return launchWarm(process.argv.slice(2), process.cwd(), withoutLaunchVariables(process.env), program);
  } catch {
    // No agent has started. The full program meets the same fault and can explain it.
    return undefined;
  }
}

function runFullProgram(): void {
  const loader = createLoader(program, join(locateHome(process.env, "").cache, "code"));
  // Only `add` and `sync` save the code cache: they write to the home anyway, and they run most of the code.
  const words = process.argv.slice(2);
  const keepsCode =
    /^(add|sync)$/.test(parseLaunchLine(words)?.command ?? "") &&
    !words.some((word) => /^(-h|--help|--dry-run|--verify-only)$/.test(word));
  if (keepsCode) process.on("exit", (exitCode) => exitCode === 0 && loader.save());
  loader.load("main.cjs");
}
