// Finds the hooks that cannot run on this Windows machine, by the same choice that the hook engine makes.
import { posix, relative } from "node:path";
import type { Env } from "../../base/env.ts";
import { findExecutable, hasProgramEnding, PROGRAM_ENDINGS } from "../../base/executable.ts";
import { forwardSlashes, isWithin } from "../../base/paths.ts";
import type { TrackedReads } from "../../model/agent/agent.ts";
import type { Inventory, WindowsSettings } from "../../model/agent/plan.ts";
import type { Tree } from "../../model/package/tree.ts";
import { BASH_VARIABLE, type FindProgram, startOnWindows } from "../../runtime/hooks/interpreters.ts";
import { environmentOf } from "../../runtime/hooks/run-script.ts";
import { runnableOf } from "../plan/hook-command.ts";
import { hookKey } from "../plan/windows-hooks.ts";

export function surveyWindows({ items }: Inventory, env: Env, reads: TrackedReads): WindowsSettings {
  const hooks = items.flatMap((item) => (item.kind === "hook" && item.command !== undefined ? item : []));
  if (hooks.length > 0) for (const name of ["PATH", "Path", BASH_VARIABLE]) reads.env(name);

  const found = new Map<string, string | undefined>();
  function onMachine(command: string): string | undefined {
    if (!found.has(command)) {
      const file = findExecutable(command, env, reads.workspace);
      // So that installing or removing it ends the warm launches.
      if (file || /[\\/]/.test(command)) reads.exists(file ?? command);
      found.set(command, file);
    }
    return found.get(command);
  }

  const unrunnable = hooks.flatMap((hook) => {
    const { tree } = hook.from;
    const find: FindProgram = (command) => (isWithin(tree.dir, command) ? inTree(tree, command) : onMachine(command));
    const script = runnableOf(hook);
    const start = startOnWindows(script, environmentOf(script, env, reads.workspace), reads.workspace, find);
    return "lacks" in start ? [[hookKey(hook), start.lacks] as const] : [];
  });
  return { unrunnable: Object.fromEntries(unrunnable) };
}

/** The package may not be staged yet. */
function inTree({ dir, entries }: Tree, command: string): string | undefined {
  const stem = posix.normalize(forwardSlashes(relative(dir, command)));
  const names = hasProgramEnding(stem) ? [stem] : PROGRAM_ENDINGS.map((ending) => stem + ending);
  return entries.some(({ path }) => names.includes(path)) ? command : undefined;
}
