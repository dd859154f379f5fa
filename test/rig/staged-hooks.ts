import { json, plugin } from "./files.ts";
import { start } from "./user.ts";

/** A package with one Claude Code hook for each `[event, command, matcher]`. */
export function hookPackage(hooks, files = {}) {
  const events = {};
  for (const [event, command, matcher] of hooks)
    events[event] = [...(events[event] ?? []), { matcher, hooks: [{ type: "command", command }] }];
  return plugin("kit", { "hooks/hooks.json": json({ hooks: events }), ...files });
}

export const prints = (answer) => `echo '${JSON.stringify(answer)}'`;
export const answers = (fields) => prints({ hookSpecificOutput: fields });
/** Denies, with what it was told as the reason. */
export const TELLS = "cat >&2; exit 2";

/** Runs a staged hook's line as an agent would, and gives its answer. */
export async function runStagedHook(command, payload, scratch, env = {}) {
  const { exitCode, stdout, stderr } = await start("/bin/sh", ["-c", command], {
    cwd: scratch,
    env: { PATH: process.env.PATH, TMPDIR: scratch, ...env },
    input: json(payload),
  }).done;
  if (exitCode !== 0) throw new Error(`The hook ended with ${exitCode}: ${stderr}`);
  return stdout ? JSON.parse(stdout) : undefined;
}
