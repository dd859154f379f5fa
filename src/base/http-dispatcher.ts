// Sets undici up with the user's proxy and certificate settings. Downloads and the MCP bridge both connect through it.
import type { Dispatcher } from "undici";
import type { Env } from "./env.ts";
import { HttpError, shown } from "./http-errors.ts";
import { authorities, loginOf, NETWORK_VARIABLES, proxyFor } from "./network-settings.ts";

export interface ConnectionRules {
  connectMs: number;
  /** The limit for each later wait: for the headers, and for more of the body. 0 is no limit. */
  silenceMs: number;
  /** undici's support is experimental, so a caller that can hand over to `git` leaves this out. */
  usesSocks?: boolean;
}

/** By settings, so that requests share connections and the certificates are parsed once. */
const dispatchers = new Map<string, Promise<Dispatcher>>();

export function dispatcherFor(env: Env, rules: ConnectionRules): Promise<Dispatcher> {
  const settings = JSON.stringify([rules, NETWORK_VARIABLES.map((name) => env[name])]);
  const dispatcher = dispatchers.get(settings) ?? createDispatcher(env, rules);
  dispatchers.set(settings, dispatcher);
  return dispatcher;
}

async function createDispatcher(env: Env, { connectMs, silenceMs, usesSocks }: ConnectionRules): Promise<Dispatcher> {
  const { Agent, buildConnector, Pool, ProxyAgent } = await import("undici");
  const ca = authorities(env);
  const secureContext = ca && process.getBuiltinModule("node:tls").createSecureContext({ ca });
  const connection = { secureContext, timeout: connectMs };
  const timeouts = { headersTimeout: silenceMs, bodyTimeout: silenceMs };
  const connector = buildConnector(connection);
  // The name for TLS is left to follow from the host: ProxyAgent would pass an IP address, which TLS forbids.
  const connect: typeof connector = (options, done) => connector({ ...options, servername: undefined }, done);
  const direct = (origin: string | URL) => new Pool(origin, { ...timeouts, connect });

  // undici's EnvHttpProxyAgent reads only `process.env`, and knows neither ALL_PROXY nor subnets in NO_PROXY.
  function route(origin: string | URL): Dispatcher {
    const url = new URL(origin);
    const proxy = proxyFor(url, env);
    if (!proxy) return direct(origin);
    // undici leaves every name to the proxy, which is what the `h` asks for.
    if (usesSocks && /^socks(5h?)?:$/.test(proxy.protocol))
      return new ProxyAgent({ uri: proxy.href.replace(/^socks5h/, "socks5"), requestTls: connection, ...timeouts });
    if (!/^https?:$/.test(proxy.protocol)) {
      throw new HttpError("PROXY", `the proxy for ${shown(url)} uses \`${proxy.protocol}\`, which is not supported`, {
        hint: "Name an HTTP or HTTPS proxy in HTTPS_PROXY",
      });
    }
    return new ProxyAgent({
      uri: proxy.href,
      token: loginOf(proxy),
      // Many proxies allow tunnels to port 443 only, so plain HTTP is forwarded instead, if the proxy itself is plain.
      proxyTunnel: false,
      proxyTls: connection,
      requestTls: connection,
      clientFactory: direct,
      factory: (target, options) => new Pool(target, { ...options, ...timeouts }),
    });
  }
  return new Agent({ factory: route });
}
