import { mapValues } from "../../base/values.ts";
import type { PlanBuilder } from "../../model/agent/plan.ts";
import type { LocalServer, RemoteServer, ServerDefinition } from "../../model/package/items.ts";
import { referencesIn, type ServerField } from "../../model/package/variables.ts";
import { hideSecretsInText } from "../../model/secrets/secrets.ts";
import { rootsOf } from "../../pipeline/plan/references.ts";
import { prepareServers, type ServerSupport } from "../../pipeline/plan/servers.ts";
import { override } from "./config.ts";

/** With `SECRET` in its name, Codex's filter for credentials can keep it from the model's commands. */
const HEADER_VARIABLE = "AGENTPACK_SECRET_HEADER_";

/**
 * Any user can read a process's arguments, so no value of `env` or of a header is among them. Headers travel in
 * variables of Codex's own environment, which keeps its sign-in working. A server with `env` gets our runner.
 */
export function serverOverrides(builder: PlanBuilder): { args: string[]; env: Record<string, string> } {
  const env: Record<string, string> = {};
  function asVariable(value: string): string {
    if (referencesIn(value).length > 0) return value;
    const name = `${HEADER_VARIABLE}${Object.keys(env).length + 1}`;
    env[name] = value;
    return `\${${name}}`;
  }
  const isOurs = rootVariableTest(builder);
  const fitsArguments: ServerSupport["understands"] = (text, field, server) => {
    if (!understands(text, field, server)) return false;
    if (field === "url") return hideSecretsInText(text) === text;
    return field !== "env" || text === "" || !!wholeVariable(text) || isOurs(text);
  };
  const tables = serverTables(builder, fitsArguments, asVariable);
  return { args: tables.flatMap(([name, table]) => override(`mcp_servers.${name}`, table)), env };
}

/** Whether a value is a package's staged folder or its data folder, as we set them for a server that runs its code. */
function rootVariableTest({ items }: PlanBuilder): (value: string) => boolean {
  const folders = new Set(items.mcp.flatMap(({ from }) => Object.values(rootsOf(from))));
  return (value) => folders.has(value);
}

export function serverTables(builder: PlanBuilder, isNative = understands, spellHeader = (value: string) => value) {
  const servers = prepareServers(builder, {
    understands: isNative,
    cwd: true,
    options: ["tools", "excludedTools", "toolTimeoutSeconds", "startupTimeoutSeconds"],
    ownKeys: ["required"],
  });
  return servers.map(({ item: { tuning }, name, definition, inherits, unportable }) => {
    const entry =
      definition.transport === "stdio"
        ? localEntry(definition, inherits)
        : remoteEntry({ ...definition, headers: mapValues(definition.headers, spellHeader) });
    return [
      name,
      {
        ...entry,
        enabled_tools: definition.tools,
        disabled_tools: tuning?.excludedTools,
        tool_timeout_sec: definition.toolTimeoutSeconds,
        startup_timeout_sec: tuning?.startupTimeoutSeconds,
        required: unportable.required,
      },
    ] as const;
  });
}

/** Codex expands nothing, but it can be told to pass on a variable by name, or to make a header of one. */
export function understands(text: string, field: ServerField, server: ServerDefinition): boolean {
  if (referencesIn(text).length === 0) return true;
  if (server.transport === "stdio") {
    return (
      field === "env" &&
      Object.entries(server.env).every(([key, value]) => value !== text || wholeVariable(text) === key)
    );
  }
  const isUnderstood = ([key, value]: [string, string]) =>
    value !== text || wholeVariable(value) || bearerVariable(key, value);
  return field === "headers" && Object.entries(server.headers).every(isUnderstood);
}

export function localEntry({ command, args, env, cwd }: LocalServer, inherits: string[]) {
  const entries = Object.entries(env);
  return {
    command,
    args,
    cwd,
    env: Object.fromEntries(entries.filter(([, value]) => !wholeVariable(value))),
    env_vars: [...inherits, ...entries.flatMap(([, value]) => wholeVariable(value) ?? [])],
  };
}

export function remoteEntry({ url, headers }: RemoteServer) {
  const entries = Object.entries(headers);
  return {
    url,
    http_headers: Object.fromEntries(entries.filter(([, value]) => referencesIn(value).length === 0)),
    env_http_headers: Object.fromEntries(entries.map(([key, value]) => [key, wholeVariable(value)])),
    bearer_token_env_var: entries.map(([key, value]) => bearerVariable(key, value)).find(Boolean),
  };
}

function wholeVariable(text: string): string | undefined {
  return /^\$\{([A-Za-z_]\w*)\}$/.exec(text)?.[1];
}

function bearerVariable(header: string, value: string): string | undefined {
  return header.toLowerCase() === "authorization" && value.startsWith("Bearer ")
    ? wholeVariable(value.slice(7))
    : undefined;
}
