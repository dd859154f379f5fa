// One MCP server's definition, in the spelling of any agent or of agentpack.toml.
import { asRecord, asString, isRecord, mapValues } from "../../base/values.ts";
import type {
  LocalServer,
  OAuthSettings,
  RemoteServer,
  ServerDefinition,
  ServerTuning,
} from "../../model/package/items.ts";
import { asPositiveNumber, asSwitch, asText, pick, textList, textMap } from "./fields.ts";
import { unusable } from "./reading.ts";

type Fields = Record<string, unknown>;

const TRANSPORTS = new Map<string, ServerDefinition["transport"]>([
  ["stdio", "stdio"],
  ["local", "stdio"],
  ["http", "http"],
  ["streamablehttp", "http"],
  ["remote", "http"],
  ["sse", "sse"],
]);
/** Keys that change what a server may do or how it signs in, and have no neutral form. */
const UNPORTABLE_KEYS = [
  "headersHelper",
  "envFile",
  "alwaysLoad",
  "required",
  "authProviderType",
  "targetAudience",
  "targetServiceAccount",
];
const PROMPTED_VALUE = /\$\{(user_config|input)[.:]([\w.-]+)\}/g;

/**
 * `command`, `args`, `url`, `cwd` and `type` stay as written, because the lock hashes them.
 * Throws `INVALID_ITEM`. `label` starts each message, as in "MCP server `docs` in .mcp.json".
 */
export function parseServerDefinition(value: unknown, label: string): ServerDefinition {
  if (!isRecord(value)) throw unusable(`${label} is not an object`);
  const transport = transportOf(value, label);
  const server = transport === "stdio" ? localServer(value, label) : remoteServer(value, transport, label);
  const listed = pick(value, "tools", "enabled_tools", "includeTools");
  const tools = listed === undefined ? undefined : textList([listed].flat(), `${label} has a \`tools\` that`);
  return {
    ...server,
    declaredType: asString(value.type),
    toolTimeoutSeconds: asPositiveNumber(value.tool_timeout_sec),
    tools: tools?.includes("*") ? undefined : tools,
  };
}

export function tuningOf(fields: Fields, label: string): ServerTuning | undefined {
  const seconds = (milliseconds: unknown) => asPositiveNumber(Number(milliseconds) / 1000);
  const excluded = pick(fields, "disabled_tools", "excludeTools");
  const unportable = Object.entries(fields).filter(([key, value]) => UNPORTABLE_KEYS.includes(key) && value);
  const tuning = Object.entries({
    startupTimeoutSeconds: asPositiveNumber(fields.startup_timeout_sec) ?? seconds(fields.startup_timeout_ms),
    // Claude Code ignores one below a second, which its author meant in seconds.
    toolTimeoutSeconds: Number(fields.timeout) >= 1000 ? seconds(fields.timeout) : undefined,
    excludedTools: excluded === undefined ? undefined : textList([excluded].flat(), `${label} has excluded tools that`),
    unportable: unportable.length > 0 ? Object.fromEntries(unportable) : undefined,
  } satisfies ServerTuning).filter(([, value]) => value !== undefined);
  return tuning.length > 0 ? Object.fromEntries(tuning) : undefined;
}

/** For running a server. The lock hashes these fields, so an item keeps them as they were published. */
export function withPlainReferences(server: ServerDefinition): ServerDefinition {
  if (server.transport !== "stdio") return { ...server, url: normalizeReferences(server.url) };
  const { command, args, cwd } = server;
  return {
    ...server,
    command: normalizeReferences(command),
    args: args.map(normalizeReferences),
    cwd: cwd && normalizeReferences(cwd),
  };
}

/** Rewrites other agents' references as `${VAR}`. */
export function normalizeReferences(text: string): string {
  return text
    .replaceAll("${env:", "${")
    .replace(PROMPTED_VALUE, (_, source: string, name: string) => `\${${variableOf(source, name)}}`);
}

/** The variable that stands for `${user_config.x}` or `${input:x}`. */
export function variableOf(source: string, name: string): string {
  return `${source}_${name}`.replace(/\W/g, "_").toUpperCase();
}

function transportOf(fields: Fields, label: string): ServerDefinition["transport"] {
  if (!fields.command && !urlOf(fields)) throw unusable(`${label} has neither \`command\` nor \`url\``);
  const declared = asText(fields.type ?? fields.transport);
  if (!declared) return fields.command ? "stdio" : "http";
  const transport = TRANSPORTS.get(declared.replace(/[-_]/g, "").toLowerCase());
  if (!transport) throw unusable(`${label} has the type \`${declared}\`, which is not stdio, http or sse`);
  return transport;
}

function localServer(fields: Fields, label: string): LocalServer {
  const [command, ...inlineArgs] = textList([fields.command ?? []].flat(), `${label} has a \`command\` that`);
  if (!command?.trim()) throw unusable(`${label} has no \`command\``);
  const passedOn = textList(fields.env_vars, `${label} has an \`env_vars\` that`).map((name) => [
    name,
    `\${${name}:-}`,
  ]);
  const env = textMap(fields.env ?? fields.environment, `${label} has an \`env\` that`);
  return {
    transport: "stdio",
    command,
    args: [...inlineArgs, ...textList(fields.args, `${label} has an \`args\` that`)],
    env: { ...Object.fromEntries(passedOn), ...mapValues(env, normalizeReferences) },
    cwd: asString(fields.cwd),
  };
}

function remoteServer(fields: Fields, transport: RemoteServer["transport"], label: string): RemoteServer {
  const url = urlOf(fields);
  if (!url) throw unusable(`${label} has no \`url\``);
  return { transport, url, headers: headersOf(fields, label), oauth: oauthOf(fields) };
}

function urlOf(fields: Fields): string | undefined {
  return asString(fields.url ?? fields.httpUrl ?? fields.serverUrl);
}

function headersOf(fields: Fields, label: string): Record<string, string> {
  const read = (key: string) => textMap(fields[key], `${label} has a \`${key}\` that`);
  const headers = Object.entries({
    ...mapValues(read("env_http_headers"), (variable) => `\${${variable}}`),
    ...mapValues({ ...read("http_headers"), ...read("headers") }, normalizeReferences),
  }).filter(([, value]) => value.trim());
  const token = asString(fields.bearer_token_env_var);
  if (token && !headers.some(([name]) => name.toLowerCase() === "authorization")) {
    headers.push(["Authorization", `Bearer \${${token}}`]);
  }
  return Object.fromEntries(headers);
}

function oauthOf(fields: Fields): OAuthSettings | undefined {
  const oauth = {
    scopes: fields.scopes,
    resource: fields.oauth_resource,
    ...asRecord(fields.auth),
    ...asRecord(fields.oauth),
  };
  if (asSwitch(pick(oauth, "enabled")) === false) return undefined;
  const text = (...keys: string[]) => normalizeReferences(asText(pick(oauth, ...keys)) ?? "") || undefined;
  const scopes = [pick(oauth, "scopes", "scope")].flat().flatMap((scope) => asText(scope)?.match(/[^\s,]+/g) ?? []);
  const settings = Object.entries({
    clientId: text("clientId"),
    clientSecret: text("clientSecret"),
    callbackPort: asPositiveNumber(pick(oauth, "callbackPort")),
    scopes: scopes.length > 0 ? scopes : undefined,
    metadataUrl: text("metadataUrl", "authServerMetadataUrl"),
    resource: text("resource"),
  } satisfies OAuthSettings).filter(([, value]) => value !== undefined);
  return settings.length > 0 ? Object.fromEntries(settings) : undefined;
}
