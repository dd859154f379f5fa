// Makes a hook's shell line find its own package, wherever that is staged and whatever its path holds.
import { posix } from "node:path";
import { sha256 } from "../base/hash.ts";
import { shellLine, shellQuote } from "../base/shell.ts";
import { asRecord, asString, mapValues } from "../base/values.ts";
import type { Hook } from "../model/items.ts";
import type { Draft, Placed } from "../model/plan.ts";
import { DATA_VARIABLES, fillRoots, ROOT_VARIABLES, rootEnvironment } from "../model/roots.ts";
import { rootsOf } from "./references.ts";

// Names of our own, since agents replace the usual ones in a command's text with the folder of the whole bundle.
const ROOT = "AGENTPACK_PACKAGE_ROOT";
const DATA = "AGENTPACK_PACKAGE_DATA";

const NAMES = [...ROOT_VARIABLES, ...DATA_VARIABLES].join("|");
const TOKEN = new RegExp(
  String.raw`\$\{(?<braced>${NAMES})(?::?-(?:[^{}]|\{[^{}]*\})*)?\}|\$(?<bare>${NAMES})\b|(?<=^|[\s;&|("'])(?<relative>\.\/[^\s;&|()<>"'$\x60]+)|\$\(|\\(?!')[\s\S]|\\'|["'()]`,
  "g",
);

export function hookEnvironment(hook: Placed<Hook>): Record<string, string> {
  const roots = rootsOf(hook.from);
  const own = mapValues(asRecord(hook.handler.env), (value) => fillRoots(String(value), roots));
  return { ...own, ...rootEnvironment(roots), [ROOT]: roots.root, [DATA]: roots.data };
}

/** The line to run with `hookEnvironment`. No path enters its text, so none can be read as shell. */
export function hookCommand(hook: Placed<Hook>): string {
  const { command = "", handler } = hook;
  const line = Array.isArray(handler.args) ? shellLine([command, ...handler.args.map(String)]) : command;
  const isInPackage = (path: string) => hook.from.tree.entries.some((entry) => entry.path === posix.normalize(path));
  const open: string[] = [];

  let result = "";
  let end = 0;
  for (const match of line.matchAll(TOKEN)) {
    const [token] = match;
    const { braced, bare, relative } = match.groups ?? {};
    const quote = open.at(-1);
    const variable = (name: string) =>
      quote === '"' ? `\${${name}}` : quote === "'" ? `'"\${${name}}"'` : `"\${${name}}"`;
    const name = braced ?? (quote === "'" ? undefined : bare);
    result += line.slice(end, match.index);
    end = match.index + token.length;

    if (name) result += variable(DATA_VARIABLES.includes(name) ? DATA : ROOT);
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
export function standaloneCommand(draft: Draft, hook: Placed<Hook>, prelude = ""): string {
  const exports = Object.entries(hookEnvironment(hook))
    .filter(([name]) => /^[A-Za-z_]\w*$/.test(name))
    .map(([name, value]) => `export ${name}=${shellQuote(value)}\n`)
    .join("");
  const file = `run/${sha256(exports).slice(0, 8)}.env`;
  if (!draft.has(file)) draft.write(file, exports);
  return `. ${shellQuote(draft.path(file))}; ${prelude}${hookCommand(hook)}`;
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
