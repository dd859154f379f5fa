// The body of a built plugin's hook wrapper. The build puts the hook's description before this code, in one file.
import { mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { readFully, writeFully } from "../../base/descriptors.ts";
import type { Env } from "../../base/env.ts";
import { mapValues } from "../../base/values.ts";
import { fillRoots, type Roots } from "../../model/package/roots.ts";
import type { HookEvent } from "./call.ts";
import { type Runnable, runScript } from "./run-script.ts";
import { answerHook, type HookProtocol, stopScriptsOnSignal } from "./serve.ts";
import type { HookTable } from "./table.ts";

/** A script that speaks the agent's own dialect is `relayed`: nothing that either says is changed. */
export type WrappedHook = { version: 1; plugin: string } & (
  | { event: HookEvent; table: HookTable }
  | { relayed: Runnable }
);

/** `dir` is the wrapper's folder. An argument names another event, at which held context is handed over. */
export async function serveWrapped(hook: WrappedHook, protocol: HookProtocol, dir: string, args: string[], env: Env) {
  const roots = () => rootsAt(dirname(dir), hook.plugin, env);
  if ("relayed" in hook) return relay(anchored(hook.relayed, roots()), env);
  const [event = hook.event] = args as HookEvent[];
  return answerHook(protocol, event, env, () => anchorTable(hook.table, roots()), "Install the plugin again.");
}

export function rootsAt(root: string, plugin: string, env: Env): Roots {
  const shared = () => env.XDG_DATA_HOME || join(homedir(), ".local", "share");
  return { root, data: env.CLAUDE_PLUGIN_DATA || env.PLUGIN_DATA || join(shared(), "agent-plugins", plugin) };
}

export function anchorTable(table: HookTable, roots: Roots): HookTable {
  return { ...table, scripts: table.scripts.map((script) => anchored(script, roots)) };
}

function anchored<T extends Runnable>(script: T, roots: Roots): T {
  try {
    if (`${script.command}${script.powershell}`.includes("_DATA")) mkdirSync(roots.data, { recursive: true });
  } catch {
    // A guard can still deny without its data folder.
  }
  const fill = (text: string) => fillRoots(text, roots);
  return { ...script, cwd: script.cwd && fill(script.cwd), env: mapValues(script.env, fill) };
}

async function relay(script: Runnable, env: Env): Promise<void> {
  const cwd = process.cwd();
  const input = readFully(0);
  stopScriptsOnSignal();
  const where = { env, projectDir: env.CLAUDE_PROJECT_DIR || env.CURSOR_PROJECT_DIR || cwd };
  const { exitCode, stdout, stderr } = await runScript({ ...script, cwd: script.cwd ?? cwd }, input, where);
  writeFully(1, stdout);
  writeFully(2, stderr);
  process.exitCode = exitCode;
}
