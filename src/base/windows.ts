// Windows starts no `.cmd` file without cmd.exe, which reads the arguments as commands.
import { readFileSync } from "node:fs";
import { win32 } from "node:path";
import { AgentpackError } from "./errors.ts";

export interface Spawnable {
  file: string;
  args: string[];
  /** For `spawn`. */
  options?: { windowsVerbatimArguments: true };
}

/** Unless this variable is set, cmd takes a bare `node` for the `node.exe`, `node.cmd` or `node.js` of the current folder. */
export const ONLY_FROM_PATH = "NoDefaultCurrentDirectoryInExePath";

const SPECIAL = /[()[\]%!^"`<>&|;, *?]/g;

/** What to hand to `spawn` so that `executable` gets exactly `args`. */
export function spawnable(executable: string, args: string[]): Spawnable {
  const isBatch = process.platform === "win32" && /\.(cmd|bat)$/i.test(executable);
  return isBatch
    ? throughBatch(executable, readFileSync(executable, "utf8"), args, process.execPath)
    : { file: executable, args };
}

/** A package manager's shim only passes its arguments on, so its target is started in its place. */
export function throughBatch(batch: string, text: string, args: string[], node: string): Spawnable {
  const [line = "", inside] = /^.*"%(?:~dp0|dp0%)\\([^"%]+)"[ \t]+%\*/m.exec(text) ?? [];
  const target = inside && win32.join(win32.dirname(batch), inside);
  if (target && /\.exe$/i.test(target)) return { file: target, args };
  // Node's own two find their script through variables.
  const own = /^(np[mx])\.cmd$/i.exec(win32.basename(batch))?.[1]?.toLowerCase();
  if (own && !target)
    return { file: node, args: [win32.join(batch, "..", "node_modules", "npm", "bin", `${own}-cli.js`), ...args] };
  const runsNode = /\bnode(\.exe)?"/i.test(text) && !/"[ \t]+-/.test(line);
  if (target && runsNode) return { file: node, args: [target, ...args] };

  if (args.some((arg) => /[\r\n]/.test(arg))) {
    throw new AgentpackError("ARGUMENT_UNSAFE", `${batch} cannot be given an argument that holds a line break`, {
      hint: "Name the program that it starts instead",
    });
  }
  // Twice, since the batch file reads the arguments again.
  const escaped = args.map((arg) => quoteForProgram(arg).replace(SPECIAL, "^^^$&"));
  const command = `set ${ONLY_FROM_PATH}=1&& ${[batch.replace(SPECIAL, "^$&"), ...escaped].join(" ")}`;
  return {
    file: systemProgram("cmd.exe"),
    args: ["/d", "/s", "/c", `"${command}"`],
    options: { windowsVerbatimArguments: true },
  };
}

/** By its full path, so that no file of the current folder takes its place. */
export function systemProgram(name: string): string {
  // biome-ignore lint/style/noProcessEnv: where Windows is installed is a fact of the machine, not a user's setting
  return win32.join(process.env.SystemRoot ?? "C:\\Windows", "System32", name);
}

/**
 * A line that starts Node and that cmd, PowerShell and bash all read alike: agents differ in which they use for hooks.
 * PowerShell does not run a quoted first word, so Node goes by its name.
 */
export function portableNodeLine(args: string[]): string {
  const unsafe = args.find((arg) => /["\u201c-\u201e$%`\n]/.test(arg));
  if (unsafe !== undefined) {
    throw new AgentpackError(
      "ARGUMENT_UNSAFE",
      `a hook cannot be started from ${unsafe}, since a shell would read part of it as a variable`,
      {
        hint: "Set AGENTPACK_HOME to a folder without $, % or quotes in its path",
      },
    );
  }
  const words = args.map((arg) => (/^-?\w+$/.test(arg) ? arg : `"${arg.replaceAll("\\", "/")}"`));
  return ["node", ...words].join(" ");
}

/** By the rules of the C runtime: backslashes count only before a quote. */
function quoteForProgram(arg: string): string {
  return `"${arg.replace(/(\\*)("|$)/g, (_all, slashes: string, quote: string) => slashes + slashes + (quote && '\\"'))}"`;
}
