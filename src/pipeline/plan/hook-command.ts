// Makes a hook's shell line find its own package, wherever that is staged and whatever its path holds.

import { posix } from "node:path";
import { sha256 } from "../../base/hash.ts";
import { forwardSlashes } from "../../base/paths.ts";
import { shellLine, shellQuote } from "../../base/shell.ts";
import { asRecord, asString, mapValues } from "../../base/values.ts";
import { portableNodeLine } from "../../base/windows.ts";
import type { Placed } from "../../model/agent/placed.ts";
import type { PlanBuilder } from "../../model/agent/plan.ts";
import type { Hook } from "../../model/package/items.ts";
import { DATA_VARIABLES, fillRoots, PROJECT_VARIABLES, ROOT_VARIABLES } from "../../model/package/roots.ts";
import { DIALECTS } from "../../runtime/hooks/dialects/index.ts";
import { foreignVariables, HOOK_PROJECT, HOSTS, type HookHost } from "../../runtime/hooks/hosts.ts";
import type { Runnable } from "../../runtime/hooks/run-script.ts";
import type { Script } from "../../runtime/hooks/table.ts";
import { asPositiveNumber, asSwitch } from "../read/fields.ts";
import { variableOf } from "../read/server-definition.ts";
import { includeRuntime } from "./builder.ts";
import { withPowerShellVariables } from "./powershell.ts";
import { rootsOf } from "./references.ts";

// Names of our own, since agents replace the usual ones in a command's text with the folder of the whole bundle.
const ROOT = "AGENTPACK_PACKAGE_ROOT";
const DATA = "AGENTPACK_PACKAGE_DATA";

const NAMES = [...ROOT_VARIABLES, ...DATA_VARIABLES, ...PROJECT_VARIABLES].join("|");
const TOKEN = new RegExp(
  String.raw`\$\{user_config\.(?<option>[\w.-]+)\}|\$\{(?<braced>${NAMES})(?::?-(?:[^{}]|\{[^{}]*\})*)?\}|\$(?<bare>${NAMES})\b|(?<=^|[\s;&|("'])(?<relative>\.\/[^\s;&|()<>"'$\x60]+)|\$\(|\\(?!')[\s\S]|\\'|["'()]`,
  "g",
);

const DEFAULT_TIMEOUT_SECONDS = 60;

export function runnableOf(hook: Placed<Hook>): Runnable {
  const { handler, dialect, name, command = "" } = hook;
  const shell = shellOf(hook);
  const cwd = asString(handler.cwd);
  const powershell = shell === "powershell" ? undefined : asString(handler.powershell);
  const { async, asyncRewake } = wellTypedHandler(handler);
  return {
    command: shell === "powershell" ? powershellCommand(command, hook) : hookCommand(hook),
    shell,
    powershell: powershell && powershellCommand(powershell, hook),
    cwd: cwd && fillRoots(cwd, rootsOf(hook.from)),
    host: hostOf(hook),
    env: hookEnvironment(hook),
    options: hookOptions(hook),
    timeoutSeconds: hook.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS,
    isGuard: (DIALECTS[dialect].trigger(name)?.event === "PreToolUse" && !async && !asyncRewake) || undefined,
  };
}

/** Copilot runs such a hook only on Windows. */
export function isForWindowsOnly({ handler, command }: Hook): boolean {
  return command !== undefined && handler.bash == null && handler.command == null && handler.powershell != null;
}

function shellOf(hook: Hook): Runnable["shell"] {
  const { handler, dialect } = hook;
  if (Array.isArray(handler.args)) return "none";
  if (handler.shell === "powershell" || isForWindowsOnly(hook)) return "powershell";
  return handler.shell === "bash" || dialect === "copilot" ? "bash" : "sh";
}

export function hostOf({ dialect, format }: Hook): HookHost {
  return dialect === "claude" && format === "codex" ? format : dialect;
}

function hookEnvironment(hook: Placed<Hook>): Record<string, string> {
  const roots = rootsOf(hook.from);
  const { root, data } = HOSTS[hostOf(hook)];
  return {
    ...mapValues(asRecord(hook.handler.env), (value) => fillRoots(String(value), roots)),
    ...Object.fromEntries([...root, ROOT].map((name) => [name, roots.root])),
    ...Object.fromEntries([...data, DATA].map((name) => [name, roots.data])),
  };
}

function hookOptions({ from, format }: Placed<Hook>): Script["options"] {
  if (!from.options?.length || format === "gemini") return undefined;
  return from.options.map(({ key, variable, fallback = "" }) => [optionVariable(key), variable, fallback]);
}

function optionVariable(key: string): string {
  return variableOf("CLAUDE_PLUGIN_OPTION", key);
}

/** The line to run with `hookEnvironment`. No path enters its text, so none can be read as shell. */
function hookCommand(hook: Placed<Hook>): string {
  const { command = "", handler } = hook;
  const line = Array.isArray(handler.args) ? shellLine([command, ...handler.args.map(String)]) : command;
  const isExecForm = Array.isArray(handler.args);
  const open: string[] = [];

  let result = "";
  let end = 0;
  for (const match of line.matchAll(TOKEN)) {
    const [token] = match;
    const { option, braced, bare, relative } = match.groups ?? {};
    const quote = open.at(-1);
    const variable = (name: string) =>
      quote === '"' ? `\${${name}}` : quote === "'" ? `'"\${${name}}"'` : `"\${${name}}"`;
    const name = braced ?? (quote === "'" ? undefined : bare);
    result += line.slice(end, match.index);
    end = match.index + token.length;

    if (option) result += variable(optionVariable(option));
    // Without a shell, it is the agent that fills these in.
    else if (name && HOSTS[hostOf(hook)].project.includes(name)) result += isExecForm ? variable(name) : token;
    else if (name) result += variable(ownVariable(name));
    else if (relative && startsAtRoot(relative, hook)) result += variable(ROOT) + relative.slice(1);
    else {
      result += token;
      trackQuoting(open, token);
    }
  }
  return result + line.slice(end);
}

/** The same for PowerShell, in which `${NAME}` is no environment variable. */
function powershellCommand(line: string, hook: Placed<Hook>): string {
  return withPowerShellVariables(line, {
    names: NAMES,
    variableFor: (name, option) => (option ? optionVariable(option) : ownVariable(name)),
    root: ROOT,
    startsAtRoot: (path) => startsAtRoot(path, hook),
  });
}

function ownVariable(name: string): string {
  return PROJECT_VARIABLES.includes(name) ? HOOK_PROJECT : DATA_VARIABLES.includes(name) ? DATA : ROOT;
}

function startsAtRoot(relative: string, { handler, from }: Placed<Hook>): boolean {
  return !asString(handler.cwd) && from.tree.entries.some((entry) => entry.path === posix.normalize(relative));
}

/**
 * The line with its environment, for an agent that runs it by itself. The variables are in a file, since agents quote
 * the whole line to the user and the model whenever the hook objects. On Windows, agents differ in their shell.
 */
export function standaloneCommand(builder: PlanBuilder, hook: Placed<Hook>): string {
  if (builder.windows) return portableNodeLine(relayArguments(builder, hook));
  const host = hostOf(hook);
  const exports = [
    `export ${HOOK_PROJECT}="\${CLAUDE_PROJECT_DIR:-$PWD}"`,
    `unset ${foreignVariables(host).join(" ")}`,
    ...(hookOptions(hook) ?? []).map(
      ([name, variable, fallback]) =>
        `${name}="\${${variable}:-\${${name}:-}}"; [ -n "$${name}" ] || ${name}=${shellQuote(fallback)}; export ${name}`,
    ),
    ...Object.entries(hookEnvironment(hook))
      .filter(([name]) => /^[A-Za-z_]\w*$/.test(name))
      .map(([name, value]) => `export ${name}=${shellQuote(value)}`),
    "",
  ].join("\n");
  const file = `run/${sha256(exports).slice(0, 8)}.env`;
  if (!builder.has(file)) builder.write(file, exports);
  return `. ${shellQuote(forwardSlashes(builder.path(file)))}; ${hookCommand(hook)}`;
}

/** For Node, to run the hook's command with whatever shell suits it. */
export function relayArguments(builder: PlanBuilder, hook: Placed<Hook>): string[] {
  const runnable = runnableOf(hook);
  const file = `run/${sha256(JSON.stringify(runnable)).slice(0, 8)}.json`;
  if (!builder.has(file)) builder.writeJson(file, runnable);
  return [includeRuntime(builder, "hooks-relay.cjs"), builder.path(file)];
}

/** A handler for the agent of its own dialect. Agents drop a whole file of hooks for one value of the wrong type. */
export function wellTypedHandler(handler: Record<string, unknown>): Record<string, unknown> {
  const typed = mapValues(handler, (value, key) => {
    if (/^(?:timeout(?:Sec)?)$/.test(key)) return asPositiveNumber(value);
    return /^(?:async(?:Rewake)?|once|failClosed)$/.test(key) ? asSwitch(value) : value;
  });
  return Object.fromEntries(Object.entries(typed).filter(([key, value]) => value != null || key === "loop_limit"));
}

function trackQuoting(open: string[], token: string): void {
  const inner = open.at(-1);
  // A backslash is plain text between single quotes, so `\'` ends them.
  if (inner === "'") token.endsWith("'") && open.pop();
  else if (token === "$(") open.push("(");
  else if (inner === '"') token === '"' && open.pop();
  else if (token === ")") inner === "(" && open.pop();
  else if (["'", '"', "("].includes(token)) open.push(token);
}
