import { posix } from "node:path";
import { formatKey } from "../../base/edit/toml-spelling.ts";
import { isRecord } from "../../base/values.ts";
import { GITHUB_PREFIX, githubModuleId, isPlainSegment, parseGithubName } from "../module-id.ts";
import type { Source } from "../source.ts";
import { type Refuse, validate } from "../toml.ts";
import { type Constraint, isCommit, parseConstraint, semverRange } from "./constraint.ts";
import type { DependencyTable, ManifestSchemas } from "./schema.ts";

export interface Dependency {
  /** As written in the file. */
  key: string;
  module: string;
  source: Source;
  /** The catalog entry, where several share one folder. */
  plugin?: string;
  constraint: Constraint;
  /** Files and folders of the package to read besides those that its manifest names. */
  include?: string[];
}

const REF_KEYS = ["commit", "tag", "branch", "version"] as const;
const GIT_URL = /^((https?|ssh):\/\/[^-/]|file:|\w[\w.-]*@\w[\w.-]*:(?!-))/i;

export const isGitUrl = (url: string): boolean => GIT_URL.test(url);

export function readDependency(key: string, value: unknown, schemas: ManifestSchemas, refuse: Refuse): Dependency {
  const at = ["dependencies", key];
  const invalid: Refuse = (problem, hint, inner = []) =>
    refuse(`\`${formatKey(at)}\` ${problem}`, hint, [...at, ...inner]);
  if (typeof value === "string") return readGithub(key, value === "" ? undefined : parseConstraint(value), invalid);
  if (!isRecord(value) || value instanceof Date) throw invalid("must be a table such as {}, or a ref in quotes");
  if (key === "github" && Object.hasOwn(value, "com")) throw invalid("is a module id without quotes", "Quote the key");

  const table = validate(schemas.dependency, value, {
    at,
    refuse,
    onUnknown({ path, key, suggestion }) {
      const known = Object.keys(schemas.dependency.shape).join(", ");
      throw refuse(`unknown key \`${key}\`${suggestion}`, `Use one of: ${known}`, path);
    },
  });
  const constraint = readConstraint(table, invalid);
  const source = readOwnSource(table, constraint, invalid);
  const include = readInclude(table, invalid);
  if (!source) return { ...readGithub(key, constraint, invalid), ...include };
  if (!key.split("/").every(isPlainSegment)) throw invalid("is no usable name", "Use a plain name, such as `notes`");
  return { key, module: key, source, plugin: table.plugin, constraint: constraint ?? { type: "default" }, ...include };
}

function readInclude({ include = [] }: DependencyTable, invalid: Refuse): Pick<Dependency, "include"> {
  const paths = include.map((text) => {
    const path = posix.normalize(text.trim().replaceAll("\\", "/")).replace(/(?<=.)\/$/, "");
    if (text.trim() && !/^(?:\/|[a-z]:|\.\.(?:\/|$))/i.test(path)) return path;
    throw invalid(`includes \`${text}\`, which is no path inside the package`, 'Write a path such as "rules/common"', [
      "include",
    ]);
  });
  return paths.length > 0 ? { include: paths } : {};
}

function readGithub(key: string, constraint: Constraint | undefined, invalid: Refuse): Dependency {
  const name = GITHUB_PREFIX.test(key) ? parseGithubName(key) : undefined;
  if (!name) {
    throw invalid(
      "is no module id",
      'Write "github.com/<owner>/<repo>[/<path>]" = {}, or for a folder <name> = { path = "<folder>" }',
    );
  }
  const { source, plugin, ref = "" } = name;
  return { key, module: githubModuleId(name), source, plugin, constraint: constraint ?? parseConstraint(ref) };
}

/** The source that the table names itself, where the key is only a name. */
function readOwnSource(
  { path, git, subdir, plugin }: DependencyTable,
  constraint: Constraint | undefined,
  invalid: Refuse,
): Dependency["source"] | undefined {
  if (git !== undefined) {
    if (path !== undefined) throw invalid("has both `path` and `git`", "Keep one of them");
    if (!isGitUrl(git))
      throw invalid("needs a `git` URL that starts with https:, http:, ssh:, file: or user@host:", undefined, ["git"]);
    return {
      type: "git",
      url: git,
      path: (subdir ?? "")
        .split("/")
        .filter((part) => part !== "" && part !== ".")
        .join("/"),
    };
  }
  if (subdir !== undefined) throw invalid("has `subdir` without `git`", "Put the folder into the module id or `path`");
  if (path !== undefined) {
    if (constraint) throw invalid("is a folder, which has no commit, tag, branch or version", "Keep only `path`");
    if (path.includes("\0")) throw invalid("has a zero byte in its `path`");
    return { type: "path", dir: path };
  }
  if (plugin !== undefined) throw invalid("has `plugin` without `path` or `git`", `End the module id in #${plugin}`);
  return undefined;
}

function readConstraint(table: DependencyTable, invalid: Refuse): Constraint | undefined {
  const [first, second] = REF_KEYS.filter((name) => table[name] !== undefined);
  if (second) throw invalid(`has both \`${first}\` and \`${second}\``, "Keep one of them", [second]);
  const { commit, tag, branch, version } = table;
  if (commit) return isCommit(commit) ? parseConstraint(commit) : { type: "ref", name: commit };
  if (tag) return { type: "tag", name: tag };
  if (branch) return { type: "branch", name: branch };
  if (!version) return undefined;
  if (semverRange(version)) return { type: "range", range: version };
  throw invalid(`has a \`version\` that is no range: ${version}`, 'Write a range such as "^1.2", or use `tag`', [
    "version",
  ]);
}
