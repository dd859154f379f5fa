// Starts a local server for an agent that cannot fill in its variables or set its folder.
import { writeFully } from "../../../base/descriptors.ts";
import { messageOf } from "../../../base/errors.ts";
import { findExecutable } from "../../../base/executable.ts";
import { mirrorExit, replaceProcess, runInForeground } from "../../../base/foreground.ts";
import type { LocalServer } from "../../../model/package/items.ts";
import { expand } from "../../../model/package/variables.ts";
import { fillIn } from "../local.ts";
import { adoptPassedVariables } from "../passed.ts";
import { readSpec } from "../spec.ts";

run().then(
  (exitCode) => {
    process.exitCode = exitCode;
  },
  (error) => {
    writeFully(2, `agentpack: ${messageOf(error)}\n`);
    process.exitCode = 1;
  },
);

async function run(): Promise<number> {
  adoptPassedVariables(process.env);
  const { server, definition } = readSpec<LocalServer>(process.argv.slice(2));
  const { args, env, cwd } = fillIn(server, definition, process.env);
  const executable = findExecutable(expand(definition.command, process.env), env, cwd ?? process.cwd());
  if (!executable)
    throw new Error(`the server ${server} needs \`${definition.command}\`. Install it, or put it on PATH.`);

  const child = { executable, args, env, cwd };
  replaceProcess(child);
  return mirrorExit(await runInForeground(child));
}
