// The network settings in the environment: proxies, certificate authorities and the timeout.
import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Env } from "./env.ts";
import { AgentpackError } from "./errors.ts";
import { listIfExists } from "./files.ts";
import { unique } from "./values.ts";

const DEFAULT_TIMEOUT_SECONDS = 30;
const CA_FILES = [
  "NODE_EXTRA_CA_CERTS",
  "SSL_CERT_FILE",
  "GIT_SSL_CAINFO",
  "CURL_CA_BUNDLE",
  "REQUESTS_CA_BUNDLE",
  "npm_config_cafile",
];
const CA_FOLDERS = ["SSL_CERT_DIR", "GIT_SSL_CAPATH"];
const PROXIES = ["http_proxy", "https_proxy", "all_proxy", "no_proxy"].flatMap((name) => [name, name.toUpperCase()]);
/** Every variable that decides how a connection is made. */
export const NETWORK_VARIABLES = [...PROXIES, ...CA_FILES, ...CA_FOLDERS, "npm_config_ca"];
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

const TLS_HINT = "If your network has its own certificate authority, name its file in NODE_EXTRA_CA_CERTS";

export function timeoutSeconds(env: Env): number {
  const seconds = Number(env.AGENTPACK_HTTP_TIMEOUT || DEFAULT_TIMEOUT_SECONDS);
  if (seconds > 0 && seconds <= 86_400) return seconds;
  throw new AgentpackError("INVALID_SETTING", `AGENTPACK_HTTP_TIMEOUT is \`${env.AGENTPACK_HTTP_TIMEOUT}\``, {
    hint: "Give a number of seconds, up to a day",
  });
}

/** The proxy that `url` is reached through. Of two spellings of a variable, the lower-case one wins. */
export function proxyFor(url: URL, env: Env): URL | undefined {
  const scheme = url.protocol.slice(0, -1);
  const name = [`${scheme}_proxy`, "all_proxy"].flatMap((n) => [n, n.toUpperCase()]).find((n) => env[n]?.trim());
  const value = name && env[name]?.trim();
  const exemptions = (env.no_proxy || env.NO_PROXY || "").toLowerCase().split(/[\s,]+/);
  if (!value || exemptions.some((pattern) => isExempt(url, pattern))) return undefined;
  const address = value.includes("://") ? value : `http://${value}`;
  if (URL.canParse(address)) return new URL(address);
  // The value may hold a login, so it is not repeated.
  throw new AgentpackError("INVALID_SETTING", `${name} is not the address of a proxy`, {
    hint: "Write it as http://proxy.example:3128, with special characters of a password percent-encoded",
  });
}

/** The `Authorization` value for the user and password in `url`, if it has any. */
export function loginOf({ username, password }: URL): string | undefined {
  if (!username && !password) return undefined;
  const { unescape: decode } = process.getBuiltinModule("node:querystring");
  return basicAuthorization(decode(username), decode(password));
}

export function basicAuthorization(user: string, password: string): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;
}

function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, "");
}

function portOf(url: URL): number {
  return Number(url.port) || (url.protocol === "https:" ? 443 : 80);
}

function isExempt(url: URL, pattern: string): boolean {
  if (pattern === "*") return true;
  const host = hostOf(url);
  if (pattern.includes("/")) return isInSubnet(host, pattern);
  const [, name = pattern, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(pattern) ?? [];
  const domain = name.replace(/^\*?\.|^\[|\]$/g, "");
  if (domain === "" || (port !== undefined && Number(port) !== portOf(url))) return false;
  return host === domain || host.endsWith(`.${domain}`);
}

function isInSubnet(host: string, subnet: string): boolean {
  const { BlockList, isIP } = process.getBuiltinModule("node:net");
  const [, network = "", bits] = /^(.*)\/(\d+)$/.exec(subnet) ?? [];
  const version = isIP(host);
  if (version === 0 || isIP(network) !== version || Number(bits) > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? "ipv4" : "ipv6";
  const list = new BlockList();
  list.addSubnet(network, Number(bits), family);
  return list.check(host, family);
}

/** The public authorities and all that the environment names, as PEM. Nothing if it names none. */
export function authorities(env: Env): string[] | undefined {
  const folders = CA_FOLDERS.flatMap((name) => env[name]?.split(delimiter) ?? []);
  const files = [
    ...CA_FILES.flatMap((name) => env[name] || []),
    ...folders.flatMap((dir) => listIfExists(dir).map(({ name }) => join(dir, name))),
  ];
  const named = [...unique(files).flatMap(certificatesIn), ...(env.npm_config_ca?.match(CERTIFICATE) ?? [])];
  return named.length > 0 ? unique([...process.getBuiltinModule("node:tls").rootCertificates, ...named]) : undefined;
}

/** A TLS error is most often a variable that names the wrong file. */
export function tlsHint(env: Env): string {
  const useless = CA_FILES.find((name) => env[name] && certificatesIn(env[name]).length === 0);
  return useless ? `${useless} names ${env[useless]}, which is not a readable file of PEM certificates` : TLS_HINT;
}

function certificatesIn(file: string): string[] {
  try {
    return readFileSync(file, "latin1").match(CERTIFICATE) ?? [];
  } catch {
    // A stale variable must not stop requests that do not need it. `tlsHint` names it for those that do.
    return [];
  }
}
