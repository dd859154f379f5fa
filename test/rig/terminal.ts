import { spawn } from "@lydell/node-pty";
import { onTestFinished } from "vitest";
import { AGENTPACK } from "./user.ts";

/** Runs agentpack on a real pseudo-terminal. `see(text)` waits for that text and gives all output so far. */
export function openTerminal(project, args, { env, columns = 100, rows = 30, program = AGENTPACK } = {}) {
  const options = { cwd: project.dir, env: { ...project.user.env, TERM: "xterm", ...env }, cols: columns, rows };
  const terminal = spawn(process.execPath, [program, ...args], options);
  let output = "";
  let hasEnded = false;
  terminal.onData((text) => {
    output += text;
  });
  const done = new Promise((resolve) => terminal.onExit(({ exitCode }) => resolve(exitCode))).finally(() => {
    hasEnded = true;
  });
  onTestFinished(() => hasEnded || terminal.kill());
  const see = (text) =>
    new Promise((resolve, reject) => {
      const check = () => output.includes(text) && resolve(output);
      terminal.onData(check);
      void done.then(() => reject(new Error(`It ended without showing ${text}:\n${output}`)));
      check();
    });
  return { terminal, see, done, type: (text) => terminal.write(text) };
}
