// Makes a hook's shell line find its own package, wherever that is staged and whatever its path holds.

import { posix } from "node:path";
import { sha256 } from "../../base/hash.ts";
import { shellLine, shellQuote } from "../../base/shell.ts";
import { asRecord, asString, mapValues } from "../../base/values.ts";
import type { Placed } from "../../model/agent/placed.ts";
import type { PlanBuilder } from "../../model/agent/plan.ts";
import type { Hook } from "../../model/package/items.ts";
import { DATA_VARIABLES, fillRoots, PROJECT_VARIABLES, ROOT_VARIABLES } from "../../model/package/roots.ts";
import { foreignVariables, HOOK_PROJECT, HOSTS, type HookHost } from "../../runtime/hooks/hosts.ts";
import type { Script } from "../../runtime/hooks/table.ts";
import { asPositiveNumber, asSwitch } from "../read/fields.ts";
import { variableOf } from "../read/server-definition.ts";
import { rootsOf } from "./references.ts";

// Names of our own, since agents replace the usual ones in a command's text with the folder of the whole bundle.
const ROOT = "AGENTPACK_PACKAGE_ROOT";
const DATA = "AGENTPACK_PACKAGE_DATA";

const NAMES = [...ROOT_VARIABLES, ...DATA_VARIABLES, ...PROJECT_VARIABLES].join("|");
const TOKEN = new RegExp(
  String.raw`\$\{user_config\.(?<option>[\w.-]+)\}|\$\{(?<braced>${NAMES})(?::?-(?:[^{}]|\{[^{}]*\})*)?\}|\$(?<bare>${NAMES})\b|(?<=^|[\s;&|("'])(?<relative>\.\/[^\s;&|()<>"'$\x60]+)|\$\(|\\(?!')[\s\S]|\\'|["'()]`,
  "g",
);

export function hostOf({ dialect, format }: Hook): HookHost {
  return dialect === "claude" && format === "codex" ? format : dialect;
}

export function hookEnvironment(hook: Placed<Hook>): Record<string, string> {
  const roots = rootsOf(hook.from);
  const { root, data } = HOSTS[hostOf(hook)];
  return {
    ...mapValues(asRecord(hook.handler.env), (value) => fillRoots(String(value), roots)),
    ...Object.fromEntries([...root, ROOT].map((name) => [name, roots.root])),
    ...Object.fromEntries([...data, DATA].map((name) => [name, roots.data])),
  };
}

export function hookOptions({ from, format }: Placed<Hook>): Script["options"] {
  if (!from.options?.length || format === "gemini") return undefined;
  return from.options.map(({ key, variable, fallback = "" }) => [optionVariable(key), variable, fallback]);
}

function optionVariable(key: string): string {
  return variableOf("CLAUDE_PLUGIN_OPTION", key);
}

/** The line to run with `hookEnvironment`. No path enters its text, so none can be read as shell. */
export function hookCommand(hook: Placed<Hook>): string {
  const { command = "", handler } = hook;
  const line = Array.isArray(handler.args) ? shellLine([command, ...handler.args.map(String)]) : command;
  const isExecForm = Array.isArray(handler.args);
  const isInPackage = (path: string) => hook.from.tree.entries.some((entry) => entry.path === posix.normalize(path));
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
    else if (name)
      result += variable(PROJECT_VARIABLES.includes(name) ? HOOK_PROJECT : DATA_VARIABLES.includes(name) ? DATA : ROOT);
    else if (relative && !asString(handler.cwd) && isInPackage(relative)) result += variable(ROOT) + relative.slice(1);
    else {
      result += token;
      trackQuoting(open, token);
    }
  }
  return result + line.slice(end);
}

/**
 * The line with its environment, for an agent that runs it with no help from us. The variables are in a file,
 * since agents quote the whole line to the user and the model whenever the hook objects.
 */
export function standaloneCommand(builder: PlanBuilder, hook: Placed<Hook>, prelude = ""): string {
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
  return `. ${shellQuote(builder.path(file))}; ${prelude}${hookCommand(hook)}`;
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
