import type { Env } from "../base/env.ts";
import { AgentpackError } from "../base/errors.ts";

const KB = 1024;
const MB = 1024 * KB;
const GB = 1024 * MB;

/** Each is far above anything published. `repositoryFiles` is set by `AGENTPACK_MAX_REPOSITORY_FILES`, and so on. */
const LIMITS = {
  repositoryFiles: [200_000, "files in a repository"],
  repositoryBytes: [2 * GB, "for a repository"],
  submodules: [100, "submodules in a package"],
  submoduleDepth: [5, "levels of submodules"],
  packageFiles: [50_000, "files in a package"],
  packageBytes: [512 * MB, "for a package"],
  fileBytes: [128 * MB, "for one file"],
  markdownBytes: [8 * MB, "for an item's Markdown"],
  frontmatterBytes: [256 * KB, "for frontmatter"],
  frontmatterKeys: [200, "keys in frontmatter"],
  shellLineBytes: [64 * KB, "for a shell line in a text"],
  globLength: [1024, "characters in a glob"],
  globWildcards: [8, "wildcards in a glob"],
  listedWildcards: [4, "wildcards in a path that a manifest lists"],
  globChoices: [1000, "globs, with each `{a,b}` spelled out"],
  catalogBytes: [16 * MB, "for a catalog"],
  catalogEntries: [20_000, "entries in a catalog"],
  configBytes: [2 * MB, "for a manifest, hook or server file"],
  items: [10_000, "items in a package"],
  pathDepth: [64, "levels in a path"],
  pathLength: [1024, "characters in a path"],
  hookHandlers: [1000, "hook handlers in a package"],
  hookCommandBytes: [64 * KB, "for a hook's command"],
  nameLength: [255, "characters in a name"],
  descriptionBytes: [32 * KB, "for a description"],
} as const satisfies Record<string, readonly [number, string]>;

export type LimitName = keyof typeof LIMITS;
export type Limits = Readonly<Record<LimitName, number>>;

/** The defaults, except where an `AGENTPACK_MAX_*` variable says otherwise. */
export function limitsFrom(env: Env): Limits {
  const names = Object.keys(LIMITS) as LimitName[];
  return Object.fromEntries(names.map((name) => [name, readLimit(name, env)])) as Limits;
}

export class LimitError extends AgentpackError {
  readonly limit: LimitName;

  constructor(limit: LimitName, message: string) {
    super("LIMIT_EXCEEDED", message, { hint: `Set ${limitVariable(limit)} to raise the limit` });
    this.limit = limit;
  }
}

/** Throws `LIMIT_EXCEEDED`, naming the limit, `path` and the variable that raises it, if `amount` is too much. */
export function checkLimit(limits: Limits, name: LimitName, amount: number, path: string): void {
  if (amount <= limits[name]) return;
  const limit = name.endsWith("Bytes") ? formatSize(limits[name]) : limits[name];
  throw new LimitError(name, `${path} is over the limit of ${limit} ${LIMITS[name][1]}`);
}

export function limitVariable(name: LimitName): string {
  return `AGENTPACK_MAX_${name.replace(/[A-Z]/g, "_$&").toUpperCase()}`;
}

function readLimit(name: LimitName, env: Env): number {
  const variable = limitVariable(name);
  const text = env[variable]?.trim();
  if (!text) return LIMITS[name][0];
  const [, digits, unit = ""] = /^(\d+) *(?:([kmg])i?)?b?$/i.exec(text) ?? [];
  if (!digits || (unit && !name.endsWith("Bytes"))) {
    throw new AgentpackError("INVALID_LIMIT", `${variable} is \`${text}\`, which is not a limit`, {
      hint: name.endsWith("Bytes") ? "Give a number of bytes, or a size such as 64MB" : "Give a whole number",
    });
  }
  return Number(digits) * KB ** ["", "k", "m", "g"].indexOf(unit.toLowerCase());
}

function formatSize(bytes: number): string {
  const unit = Object.entries({ GB, MB, KB }).find(([, size]) => bytes >= size && bytes % size === 0);
  return unit ? `${bytes / unit[1]} ${unit[0]}` : `${bytes} bytes`;
}
