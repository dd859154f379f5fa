// The one place where a connection is made. Node's own client costs a fraction of `fetch` to load.
import type { ClientRequest, IncomingMessage } from "node:http";
import type { RequestOptions } from "node:https";
import type { Socket } from "node:net";
import { unescape as decode } from "node:querystring";
import type { SecureContext } from "node:tls";
import type { Env } from "./env.ts";
import { HttpError, networkError, shown, transient } from "./http-errors.ts";
import { authorities, hostOf, portOf, proxyFor, timeoutSeconds } from "./network-settings.ts";

const PROXY_HINT = "Check HTTPS_PROXY and HTTP_PROXY with their login, or exempt the host with NO_PROXY";

/** Parsing the authorities takes tens of milliseconds. */
const secureContexts = new WeakMap<Env, SecureContext | undefined>();

/** Sends a GET, directly or through the environment's proxy, and gives the answer once its headers are there. */
export async function send(url: URL, own: Record<string, string> | undefined, env: Env): Promise<IncomingMessage> {
  const headers = { "user-agent": "agentpack", host: url.host, ...login("authorization", url), ...own };
  const path = url.pathname + url.search;
  const proxy = proxyFor(url, env);
  if (!proxy) return answerTo(open(url, { path, headers }, env), url, env);
  if (!/^https?:$/.test(proxy.protocol)) {
    throw new HttpError("PROXY", `the proxy for ${shown(url)} is of the kind \`${proxy.protocol}\``, {
      hint: "Name an HTTP or HTTPS proxy in HTTPS_PROXY",
    });
  }

  const proxyLogin = login("proxy-authorization", proxy);
  if (url.protocol === "http:") {
    const request = open(proxy, { path: url.origin + path, headers: { ...headers, ...proxyLogin } }, env);
    const response = await answerTo(request, url, env, proxy);
    if (response.statusCode === 407) throw refusal(proxy, url, response);
    return response;
  }

  const target = `${url.hostname}:${portOf(url)}`;
  const connect = open(proxy, { method: "CONNECT", path: target, headers: { host: target, ...proxyLogin } }, env);
  const tunnel = await answerTo(connect, url, env, proxy);
  if (tunnel.statusCode !== 200) throw refusal(proxy, url, tunnel);
  const createConnection = () => secure(tunnel.socket, url, env);
  return answerTo(open(url, { path, headers, createConnection }, env), url, env);
}

function open(server: URL, options: RequestOptions, env: Env): ClientRequest {
  const isSecure = server.protocol === "https:";
  const { request } = process.getBuiltinModule(isSecure ? "node:https" : "node:http");
  const timeout = timeoutSeconds(env) * 1000;
  const place = { host: hostOf(server), port: portOf(server), timeout };
  return request({ ...place, ...(isSecure && tlsOptions(server, env)), ...options })
    .setTimeout(timeout)
    .end();
}

function secure(socket: Socket, url: URL, env: Env): Socket {
  socket.setTimeout(0);
  return process.getBuiltinModule("node:tls").connect({ socket, host: hostOf(url), ...tlsOptions(url, env) });
}

function tlsOptions(server: URL, env: Env): { servername: string; secureContext: SecureContext | undefined } {
  if (!secureContexts.has(env)) {
    const ca = authorities(env);
    secureContexts.set(env, ca && process.getBuiltinModule("node:tls").createSecureContext({ ca }));
  }
  const isAddress = process.getBuiltinModule("node:net").isIP(hostOf(server)) !== 0;
  return { servername: isAddress ? "" : server.hostname, secureContext: secureContexts.get(env) };
}

function answerTo(request: ClientRequest, url: URL, env: Env, proxy?: URL): Promise<IncomingMessage> {
  const place = proxy ? `the proxy ${proxy.host} for ${shown(url)}` : shown(url);
  return new Promise((resolve, reject) => {
    let answer: IncomingMessage | undefined;
    const accept = (response: IncomingMessage) => {
      answer = response;
      resolve(response);
    };
    request.on("response", accept).on("connect", accept);
    request.on("error", (error) => reject(networkError(place, error, env)));
    request.on("timeout", () => {
      const stage = request.socket?.connecting ? "no connection" : answer ? "the download stalled" : "no answer";
      const error = new HttpError("TIMEOUT", `${place} timed out: ${stage} for ${timeoutSeconds(env)} s`, {
        hint: "Check your connection, or allow more seconds with AGENTPACK_HTTP_TIMEOUT",
      });
      (answer ?? request).destroy(transient(error));
    });
  });
}

function refusal(proxy: URL, url: URL, { statusCode = 0, socket }: IncomingMessage): HttpError {
  socket.destroy();
  const message = `the proxy ${proxy.host} refused ${shown(url)} with HTTP status ${statusCode}`;
  const error = new HttpError("PROXY", message, { hint: PROXY_HINT });
  return statusCode >= 500 ? transient(error) : error;
}

function login(header: string, { username, password }: URL): Record<string, string> {
  return username || password ? { [header]: basicAuthorization(decode(username), decode(password)) } : {};
}

export function basicAuthorization(user: string, password: string): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;
}
