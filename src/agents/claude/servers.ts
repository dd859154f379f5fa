import { mapValues } from "../../base/values.ts";
import type { PlanBuilder } from "../../model/agent/plan.ts";
import type { ServerDefinition } from "../../model/package/items.ts";
import { replaceReferences } from "../../model/package/variables.ts";
import { standaloneCommand } from "../../pipeline/plan/hook-command.ts";
import { type PreparedServer, prepareServers, type ServerSupport } from "../../pipeline/plan/servers.ts";
import { isLeftToAgent } from "../../pipeline/plan/variables.ts";
import { asHook } from "./parts.ts";

const SERVERS: ServerSupport = {
  understands: () => true,
  sse: true,
  options: ["oauth", "toolTimeoutSeconds"],
  ownKeys: ["headersHelper", "alwaysLoad"],
};

export function serverEntries(builder: PlanBuilder) {
  return prepareServers(builder, SERVERS).map((server) => {
    const { toolTimeoutSeconds: seconds } = server.definition;
    const entry = serverEntry(withOwnOptions(builder, server));
    const own = mapValues(server.unportable, (value, key) =>
      key === "headersHelper" ? standaloneCommand(builder, asHook(server.item, String(value))) : value,
    );
    return [server.name, { ...entry, timeout: seconds && Math.ceil(seconds * 1000), ...own }] as const;
  });
}

/** Claude Code fills in what the user has configured there. A runner of ours gets it as the option's variable. */
function withOwnOptions(builder: PlanBuilder, { item, definition, inherits }: PreparedServer): ServerDefinition {
  const options = item.from.options?.filter((option) => isLeftToAgent(option, item, builder)) ?? [];
  const references = new Map(options.map(({ key, variable }) => [variable, `\${user_config.${key}}`]));
  const fill = (text: string) =>
    replaceReferences(
      text,
      ({ name, fallback }) => references.get(name) ?? `\${${name}${fallback === undefined ? "" : `:-${fallback}`}}`,
    );
  if (definition.transport !== "stdio")
    return { ...definition, url: fill(definition.url), headers: mapValues(definition.headers, fill) };
  const passed = Object.fromEntries([...references].filter(([variable]) => inherits.includes(variable)));
  return {
    ...definition,
    command: fill(definition.command),
    args: definition.args.map(fill),
    env: { ...mapValues(definition.env, fill), ...passed },
  };
}

export function serverEntry(server: ServerDefinition) {
  if (server.transport === "stdio") return { command: server.command, args: server.args, env: server.env };
  const { transport, url, headers, oauth } = server;
  return {
    type: transport,
    url,
    headers,
    oauth: oauth && {
      clientId: oauth.clientId,
      callbackPort: oauth.callbackPort,
      scopes: oauth.scopes?.join(" "),
      authServerMetadataUrl: oauth.metadataUrl,
    },
  };
}
