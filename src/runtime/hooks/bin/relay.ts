// On Windows, runs a command that an agent would run by itself elsewhere. Input, output and status pass unchanged.
import { writeFully } from "../../../base/descriptors.ts";
import { messageOf } from "../../../base/errors.ts";
import { runInForeground } from "../../../base/foreground.ts";
import { readStagedJson } from "../../../base/staged-json.ts";
import { BLOCKED, processOf, type Runnable } from "../run-script.ts";

async function relay(file: string): Promise<number> {
  const { env } = process;
  let script: Runnable | undefined;
  try {
    script = readStagedJson<Runnable>(file);
    const projectDir = env.CLAUDE_PROJECT_DIR || env.AGENTPACK_PROJECT_DIR || process.cwd();
    const start = processOf({ ...script, cwd: script.cwd ?? process.cwd() }, { env, projectDir });
    if ("executable" in start) return (await runInForeground(start)).code ?? 1;
    writeFully(2, `${start.stderr}\n`);
    return start.exitCode;
  } catch (error) {
    writeFully(2, `agentpack could not run the command: ${messageOf(error)}\n`);
    return script?.isGuard ? BLOCKED : 1;
  }
}

void relay(process.argv[2] ?? "").then((status) => process.exit(status));
