// Sets undici up with the user's proxy and certificate settings. Downloads and the MCP bridge both connect through it.
import type { Dispatcher } from "undici";
import type { Env } from "./env.ts";
import { HttpError, shown } from "./http-errors.ts";
import { authorities, loginOf, NETWORK_VARIABLES, proxyFor } from "./network-settings.ts";

const PROXY_PROTOCOLS = ["http:", "https:", "socks:", "socks5:"];

/** By settings, so that requests share connections and the certificates are parsed once. */
const dispatchers = new Map<string, Promise<Dispatcher>>();

/** `timeoutMs` limits each wait: for a connection, for the headers, and for more of the body. 0 is no limit. */
export function dispatcherFor(env: Env, timeoutMs: number): Promise<Dispatcher> {
  const settings = JSON.stringify([timeoutMs, NETWORK_VARIABLES.map((name) => env[name])]);
  const dispatcher = dispatchers.get(settings) ?? createDispatcher(env, timeoutMs);
  dispatchers.set(settings, dispatcher);
  return dispatcher;
}

async function createDispatcher(env: Env, timeoutMs: number): Promise<Dispatcher> {
  const { Agent, buildConnector, Pool, ProxyAgent } = await import("undici");
  const ca = authorities(env);
  const secureContext = ca && process.getBuiltinModule("node:tls").createSecureContext({ ca });
  const connection = { secureContext, timeout: timeoutMs };
  const timeouts = { headersTimeout: timeoutMs, bodyTimeout: timeoutMs };
  const connector = buildConnector(connection);
  // The name for TLS is left to follow from the host: ProxyAgent would pass an IP address, which TLS forbids.
  const connect: typeof connector = (options, done) => connector({ ...options, servername: undefined }, done);
  const direct = (origin: string | URL) => new Pool(origin, { ...timeouts, connect });

  // undici's EnvHttpProxyAgent reads only `process.env`, and knows neither ALL_PROXY nor subnets in NO_PROXY.
  function route(origin: string | URL): Dispatcher {
    const url = new URL(origin);
    const proxy = proxyFor(url, env);
    if (!proxy) return direct(origin);
    if (!PROXY_PROTOCOLS.includes(proxy.protocol)) {
      throw new HttpError("PROXY", `the proxy for ${shown(url)} uses \`${proxy.protocol}\`, which is not supported`, {
        hint: "Name an HTTP or HTTPS proxy in HTTPS_PROXY",
      });
    }
    return new ProxyAgent({
      uri: proxy.href,
      token: loginOf(proxy),
      // Many proxies allow tunnels to port 443 only, so plain HTTP is forwarded instead.
      proxyTunnel: false,
      proxyTls: connection,
      requestTls: connection,
      clientFactory: direct,
      factory: (target, options) => new Pool(target, { ...options, ...timeouts }),
    });
  }
  return new Agent({ factory: route });
}
