import { join } from "node:path";
import { runCommandLine } from "../../src/cli/run.ts";
import { REPOSITORY } from "./files.ts";

/** Runs a command line without starting a process. With `answer`, someone is there to type what it returns. */
export async function runInProcess(args, { cwd, env, answer }) {
  const output = { stdout: "", stderr: "" };
  const to = (stream) => (text) => Object.assign(output, { [stream]: output[stream] + text });
  const exitCode = await runCommandLine(args, {
    cwd: () => cwd,
    env,
    program: { version: "0", build: "0", dir: join(REPOSITORY, "dist"), node: process.execPath },
    terminal: {
      stdout: to("stdout"),
      stderr: to("stderr"),
      canAsk: () => answer !== undefined,
      readLine: answer,
      columns: () => undefined,
    },
  });
  return { exitCode, ...output };
}
