// Pins an npm server to what its registry has now.
import { AgentpackError, hasCode, messageOf } from "../../base/errors.ts";
import type { Context } from "../../model/context.ts";
import type { LockedServer } from "../../model/lock/schema.ts";
import { LOCK_FILE } from "../../model/project.ts";
import { NPM_FAILED } from "../npm/command.ts";
import { lookUp } from "../npm/registry.ts";
import { resolveTree } from "../npm/tree.ts";
import type { Pinnable } from "./describe.ts";

/** `described` is the record without a pin, and `known` are all records of the old lock. */
export async function pinServer(
  context: Context,
  described: LockedServer,
  { name, spec, program, env }: Pinnable,
  known: LockedServer[],
): Promise<LockedServer> {
  const published = await lookUp(context, name, spec, env);
  const plain: LockedServer = { ...described, ...published, status: "pinned", reason: undefined };
  refuseRepublished(plain, known);
  if (program !== "npx") return plain;
  try {
    const record = { ...plain, ...(await resolveTree(context, name, published, env)) };
    refuseRepublished(record, known);
    return record;
  } catch (error) {
    if (!hasCode(error, NPM_FAILED)) throw error;
    const old = known.find((old) => old.tree && old.package === name && old.integrity === published.integrity);
    const outcome = old ? "keeps the dependencies that were locked" : "is pinned, but its dependencies are not";
    context.reporter.warn(
      `the server \`${plain.name}\` ${outcome}: ${messageOf(error)}. \`agentpack lock --update\` tries again`,
    );
    const { bin, tree, tree_digest, install_scripts } = old ?? plain;
    return { ...plain, bin, tree, tree_digest, install_scripts };
  }
}

/** A version's bytes never change on an honest registry. */
function refuseRepublished(record: LockedServer, known: LockedServer[]): void {
  const comparable = known.filter((old) => old.name === record.name || old.registry === record.registry);
  const locked = new Map(comparable.flatMap(releasesOf));
  for (const [release, served] of releasesOf(record)) {
    const integrity = locked.get(release);
    if (!integrity || integrity === served || algorithmOf(integrity) !== algorithmOf(served)) continue;
    throw new AgentpackError("INTEGRITY_MISMATCH", `the registry now has other code for \`${release}\``, {
      details: { server: record.name, locked: integrity, served },
      hint: `Find out why. To accept it, delete each [[mcp_servers]] record that has it from ${LOCK_FILE}, and run \`agentpack lock\``,
    });
  }
}

function releasesOf({ package: name, version, integrity, tree = [] }: LockedServer): [string, string][] {
  return [{ path: name ?? "", version, integrity, resolved: undefined }, ...tree].flatMap((entry) => {
    // Below an alias, the path does not name the package.
    const isAlias = entry.resolved && !entry.resolved.includes(`/${nameAt(entry.path)}/-/`);
    const release = isAlias ? entry.resolved : `${nameAt(entry.path)}@${entry.version}`;
    return release && entry.integrity ? [[release, entry.integrity] as [string, string]] : [];
  });
}

const nameAt = (path: string) => path.replace(/^(.*\/)?node_modules\//, "");
const algorithmOf = (integrity: string) => integrity.split("-")[0];
