// The servers of a project, whatever the mode, and what there is to say about their records.

import { ALL_AGENTS } from "../agents/registry.ts";
import { listSome } from "../base/text.ts";
import { unique } from "../base/values.ts";
import type { AnyAgent } from "../model/agent/agent.ts";
import type { Context } from "../model/context.ts";
import { type Diagnostic, warning } from "../model/diagnostic.ts";
import type { LockedServer } from "../model/lock/schema.ts";
import type { Manifest } from "../model/manifest/manifest.ts";
import { OVERLAY } from "../model/manifest/selectors.ts";
import type { McpServer } from "../model/package/items.ts";
import { LOCK_FILE, locksOverlay, MANIFEST_FILE, type Project } from "../model/project.ts";
import type { Scope } from "../model/scope.ts";
import { plainName, settleClashes } from "../pipeline/plan/clashes.ts";
import { type MergedServer, pinnable } from "../pipeline/servers/describe.ts";
import { recordOf } from "../pipeline/servers/records.ts";
import type { Stage } from "../pipeline/stage/generation.ts";
import type { Sources } from "../pipeline/stage/inventory.ts";
import { layersOf, withoutFiles } from "../pipeline/stage/layers.ts";
import { OVERLAY_SWITCH, scanOverlay } from "../pipeline/stage/overlay.ts";

const SOURCE_IN_LOCK: Record<Scope, LockedServer["source"]> = {
  package: "plugin",
  manifest: "manifest",
  overlay: OVERLAY,
};

/** `records` decide which of two packages keeps a name. */
export function mergeServers(
  context: Context,
  { project, manifest, packages }: Pick<Sources, "project" | "manifest" | "packages">,
  records: LockedServer[],
): MergedServer[] {
  // A server that one person disables must keep its record in the team's lock.
  const withOverlay = { ...context, env: { ...context.env, [OVERLAY_SWITCH]: undefined } };
  const overlay = scanOverlay(
    withOverlay,
    project.workspace,
    ALL_AGENTS.map(({ id }) => id),
  );
  const offering = layersOf(context, { project, manifest, packages, overlay }).map((layer) => ({
    from: withoutFiles(layer),
    ...(layer.scope === "manifest"
      ? { agent: undefined, servers: layer.servers }
      : { agent: layer.agent, servers: layer.content.lockedServers }),
  }));
  const offers = offering.flatMap(({ agent, servers, from }) => (agent ? [] : servers.map((item) => ({ item, from }))));
  const rules = { haveSameFiles: () => false, warn() {}, records };

  const merged = settleClashes(offers, rules).items.flatMap((item) => {
    if (item.kind !== "mcp") return [];
    const name = item.alias === plainName(item, item.from) ? item.name : item.alias;
    return toMerged(item, name);
  });
  // A server in one agent's folder replaces the common one for that agent alone, so both need a record.
  for (const { agent, servers } of offering) {
    for (const item of agent ? servers : []) {
      let name = item.name;
      while (merged.some((other) => other.name === name)) name = `${agent}-${name}`;
      merged.push(toMerged(item, name));
    }
  }
  return merged;
}

export function isLockable(project: Project, source: LockedServer["source"]): boolean {
  return source !== OVERLAY || locksOverlay(project);
}

/** One warning for all the servers of this mode that a record would have pinned. */
export function unrecordedWarnings({ project, inventory }: Stage, agents: AnyAgent[]): Diagnostic[] {
  const servers = agents.flatMap((agent) => inventory.forAgent(agent).items).filter((item) => item.kind === "mcp");
  const unrecorded = servers.filter(
    (server) =>
      isLockable(project, SOURCE_IN_LOCK[server.scope]) &&
      pinnable(server.definition) &&
      !(server.pin && recordOf({ ...server, declaredName: server.name }, [server.pin.record])),
  );
  const names = unique(unrecorded.map(({ name }) => `\`${name}\``));
  if (names.length === 0) return [];
  const [message, them] =
    names.length === 1
      ? [`the server ${names[0]} has no matching record in ${LOCK_FILE}, so it runs as written`, "it"]
      : [`the servers ${listSome(names)} have no matching record in ${LOCK_FILE}, so they run as written`, "them"];
  return [warning("UNLOCKED_SERVER", message, `Run \`agentpack lock\` to pin ${them}`)];
}

export function installScriptWarnings({ installScripts }: Manifest, records: LockedServer[]): Diagnostic[] {
  return records
    .filter(({ name, install_scripts }) => install_scripts && !installScripts.includes(name))
    .map(({ name }) =>
      warning(
        "INSTALL_SCRIPTS",
        `the server \`${name}\` has packages with install scripts, which are not run`,
        `If it needs them, as a native addon does, add ${JSON.stringify(name)} to \`install_scripts\` under [mcp] in ${MANIFEST_FILE}`,
      ),
    );
}

function toMerged(item: McpServer, name: string): MergedServer {
  return {
    // `findRecord` knows a renamed server by the end of its name, which an alias may have cut or changed.
    name: name === item.name || name.endsWith(`-${item.name}`) ? name : `${name}-${item.name}`,
    declaredName: item.name,
    source: SOURCE_IN_LOCK[item.scope],
    origin: item.package,
    definition: item.definition,
    disabled: !!item.isDisabled,
  };
}
