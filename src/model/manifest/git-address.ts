// A dependency's `git` may be any address that `add` takes, as long as it can be read without the network.
import { type Address, constraintOf, type NamedRef, readAddress, readingsOf, sourceOf } from "../sources/address.ts";
import { withoutCredentials } from "../sources/credentials.ts";
import type { Refuse } from "../toml.ts";
import { type Constraint, textOf } from "./constraint.ts";
import type { DependencyTable } from "./schema.ts";

interface Expanded {
  table: DependencyTable;
  constraint: Constraint | undefined;
}

const USE_CLONE_URL =
  "Write the repository's clone URL, with `subdir` and one of `branch`, `tag`, `commit` or `version`";

/** Moves the folder and the ref that `git` holds to where the table has them. `given` is the table's own ref. */
export function expandGitAddress(table: DependencyTable, given: Constraint | undefined, invalid: Refuse): Expanded {
  const { git } = table;
  const asWritten = { table, constraint: given };
  if (git === undefined) return asWritten;
  const refuse = (problem: string, hint = USE_CLONE_URL) => invalid(problem, hint, ["git"]);
  const found = readAddress(git);
  // Only the network could tell whether it is a page, and a repository of that URL must stay one.
  const address = found && "repository" in found ? (found.otherwise ?? found) : found;
  if (!address || address.unused?.length) {
    const isPage = address !== undefined && "repository" in address;
    if (!isPage && !/^(?!file:).*#/i.test(withoutCredentials(git))) return asWritten;
    throw refuse(`has a \`git\` URL with ${address?.unused?.join(" and ") ?? "a `#` part"} that agentpack cannot use`);
  }
  if (address.type === "blob") throw refuse("has the page of a file as `git`", "Give that URL to `agentpack add`");

  const { source, ...named } = locate(address, given);
  const isSameRef = given !== undefined && textOf(given) === named.ref;
  if (given && named.ref && !isSameRef)
    throw refuse(`names the ref \`${named.ref}\` in \`git\`, and another beside it`, "Keep one of them");
  const bare = withoutCredentials(git);
  const isPlain = address.type === "github" && /^https?:[^#?@]*$/i.test(bare);
  const url =
    source.type === "git" ? source.url : isPlain ? bare : `https://github.com/${source.owner}/${source.repo}.git`;
  const subdir = [source.path, table.subdir].filter(Boolean).join("/");
  return {
    table: { ...table, git: url === bare ? git : withLoginOf(git, url), ...(subdir && { subdir }) },
    constraint: given ?? (named.ref ? constraintOf(named) : undefined),
  };
}

/** A page's ref ends at its first slash, unless the table names a longer one. */
function locate(address: Address, given: Constraint | undefined): NamedRef & { source: ReturnType<typeof sourceOf> } {
  if (!("repository" in address)) return { ...address, source: sourceOf(address) };
  const readings = readingsOf(address);
  const { ref, path = "" } = readings.find((reading) => given && reading.ref === textOf(given)) ?? readings[0] ?? {};
  const source = { ...address.repository, path };
  return { source, ref: ref === "HEAD" ? address.reachedBy : ref, isLiteral: true, refKind: address.refKind };
}

function withLoginOf(written: string, url: string): string {
  const start = /^(git\+)?https?:\/\//i.exec(written)?.[0].length;
  const login = start ? written.slice(start, start + written.length - withoutCredentials(written).length) : "";
  return url.replace("://", () => `://${login}`);
}
