// Tells from a server's command line where its code comes from.

import type { ServerDefinition } from "../../model/package/items.ts";
import { exactVersion } from "../npm/version.ts";

export type Launcher = NpmLauncher | PypiLauncher | DockerLauncher | RemoteLauncher | CommandLauncher;

export interface NpmLauncher {
  kind: "npm";
  program: "npx" | "bunx" | "bun" | "pnpm" | "yarn";
  /** The package as written, such as `srv@latest`. */
  requested: string;
  /** Its name, where it comes from a registry. */
  package?: string;
  /** The version, dist-tag or range; `latest` if it names none. */
  spec?: string;
  /** `args` is `[...before, requested, ...after]`, unless the launcher is `unpinned`. */
  before: string[];
  after: string[];
  /** Why no version can be pinned. */
  unpinned?: string;
}

export interface PypiLauncher {
  kind: "pypi";
  requested: string;
  package?: string;
  version?: string;
}

export interface DockerLauncher {
  kind: "docker";
  requested: string;
  package?: string;
  digest?: string;
}

export interface RemoteLauncher {
  kind: "remote";
  host?: string;
}

export interface CommandLauncher {
  kind: "command";
  command: string;
}

const NPM_SUBCOMMANDS = { npx: [], bunx: [], bun: ["x"], pnpm: ["dlx"], yarn: ["dlx"] };
const PYPI_SUBCOMMANDS = { uvx: [], uv: ["tool", "run"], pipx: ["run"] };
const DOCKER_SUBCOMMANDS = { docker: ["run"], podman: ["run"] };

const NPM_VALUE_FLAG =
  /^(-[pcw]|--(package|call|registry|@.+:registry|cache|prefix|userconfig|loglevel|node-options|workspace|shell|script-shell|allow-build|before|tag))$/;
const PYPI_VALUE_FLAG =
  /^(-[pwicfP]|--(from|spec|with(-editable|-requirements)?|python|(default-|extra-)?index(-url|-strategy)?|find-links|constraints?|overrides?|env-file|directory|project|cache-dir|config-file|pip-args|prerelease|exclude-newer|(refresh|upgrade|reinstall)-package))$/;
/** Nearly all of Docker's flags take a value, so these are the ones that do not. */
const DOCKER_SWITCH =
  /^(-[ditPq]+|-[^-].+|--(rm|init|interactive|tty|detach|privileged|read-only|publish-all|quiet|sig-proxy|no-healthcheck|oom-kill-disable|use-api-socket|replace))$/;

const NPM_PACKAGE = /^((?:@\w[\w.~-]*\/)?\w[\w.~-]*)(?:@([^:/\\]*))?$/;

const DIST_TAG = /^(?!v\d|x(\.|$))[a-z][\w.-]*$/i;

export function parseLauncher(definition: ServerDefinition): Launcher {
  if (definition.transport !== "stdio") {
    return { kind: "remote", host: /^\w+:\/\/(?:[^/?#]*@)?([^/?#]+)/.exec(definition.url)?.[1] };
  }
  const { command, args } = definition;
  const program = command.toLowerCase().replace(/^.*[\\/]|\.(cmd|exe|bat)$/g, "");
  const startIn = (runners: Record<string, string[]>) => {
    const words = Object.hasOwn(runners, program) ? runners[program] : undefined;
    return words?.every((word, index) => args[index] === word) ? words.length : undefined;
  };
  const [npm, pypi, docker] = [NPM_SUBCOMMANDS, PYPI_SUBCOMMANDS, DOCKER_SUBCOMMANDS].map(startIn);
  if (npm !== undefined) return parseNpm(program as NpmLauncher["program"], args, npm);
  if (pypi !== undefined) return parsePypi(args, pypi);
  if (docker !== undefined) return parseDocker(args, docker);
  return { kind: "command", command };
}

function parseNpm(program: NpmLauncher["program"], args: string[], start: number): NpmLauncher {
  const index = firstPositional(args, start, (flag) => NPM_VALUE_FLAG.test(flag));
  const before = args.slice(0, index);
  const named = flagValue(before, "-p", "--package");
  const requested = named ?? args[index] ?? "";
  const [, name, written] = (!/\.(tgz|tar|tar\.gz)$/.test(requested) && NPM_PACKAGE.exec(requested)) || [];
  const spec = name && (written || "latest");

  function whyUnpinned(): string | undefined {
    if (named !== undefined) return "it names its package with --package";
    if (before.some((arg) => /^(-c|--call|--shell-mode)(=|$)/.test(arg))) return "it runs a shell line";
    const source = before.find((arg) => /^--((@.+:)?registry|userconfig|prefix|before|tag)(=|$)/.test(arg));
    if (source) return `its ${source.split("=")[0]} flag changes where the package comes from`;
    if (!spec) return "it names no package of a registry";
    return exactVersion(spec) || DIST_TAG.test(spec) ? undefined : "it names a range, not a version or dist-tag";
  }
  const after = args.slice(index + 1);
  return { kind: "npm", program, requested, package: name, spec, before, after, unpinned: whyUnpinned() };
}

function parsePypi(args: string[], start: number): PypiLauncher {
  const index = firstPositional(args, start, (flag) => PYPI_VALUE_FLAG.test(flag));
  const requested = flagValue(args.slice(0, index), "--from", "--spec") ?? args[index] ?? "";
  const [, name, version] = /^(\w[\w.-]*)(?:\[[^\]]*\])?(?:==([\w.!+-]+)$|[<>=!~@][^/:]*$|$)/.exec(requested) ?? [];
  return { kind: "pypi", requested, package: name, version };
}

function parseDocker(args: string[], start: number): DockerLauncher {
  const requested = args[firstPositional(args, start, (flag) => !DOCKER_SWITCH.test(flag))] ?? "";
  const [, image, digest] = /^(.+)@(sha256:[0-9a-f]{64})$/.exec(requested) ?? [];
  return { kind: "docker", requested, package: image, digest };
}

function firstPositional(args: string[], start: number, takesValue: (flag: string) => boolean): number {
  let index = start;
  for (let arg = args[index]; arg?.startsWith("-"); arg = args[index]) {
    if (arg === "--") return index + 1;
    index += !arg.includes("=") && takesValue(arg) ? 2 : 1;
  }
  return index;
}

function flagValue(args: string[], ...flags: string[]): string | undefined {
  const index = args.findIndex((arg) => flags.includes(arg.split("=")[0] ?? ""));
  return index < 0 ? undefined : (/=(.*)/s.exec(args[index] ?? "")?.[1] ?? args[index + 1] ?? "");
}
