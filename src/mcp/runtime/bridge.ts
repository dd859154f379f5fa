// Presents a remote server as a local one, for an agent that lacks its transport or cannot fill in its variables.
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { FetchLike, Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { JSONRPCMessage } from "@modelcontextprotocol/sdk/types.js";
import { EnvHttpProxyAgent, fetch } from "undici";
import { messageOf } from "../../base/errors.ts";
import { mapValues } from "../../base/values.ts";
import type { RemoteServer } from "../../model/items.ts";
import { readSpec } from "../spec.ts";
import { expand, isEmptyHeader, referencesIn, textsOf } from "../variables.ts";

const INTERNAL_ERROR = -32603;
const { server, definition } = readSpec<RemoteServer>(process.argv.slice(2));

relay().catch((error) => {
  process.stderr.write(`agentpack: ${explain(error)}\n`);
  process.exit(1);
});

async function relay(): Promise<void> {
  const agent = new StdioServerTransport();
  const remote = connect();
  remote.onmessage = (message) => {
    const version = "result" in message && message.result.protocolVersion;
    if (typeof version === "string") remote.setProtocolVersion?.(version);
    void agent.send(message);
  };
  const refuse = (message: JSONRPCMessage, error: unknown) =>
    "method" in message && "id" in message
      ? agent.send({ jsonrpc: "2.0", id: message.id, error: { code: INTERNAL_ERROR, message: explain(error) } })
      : undefined;
  // Requests run side by side, but none may overtake a notification, such as the one that ends the handshake.
  let notified: Promise<unknown> = Promise.resolve();
  agent.onmessage = (message) => {
    const sent = notified.then(() => remote.send(message)).catch((error) => refuse(message, error));
    if (!("id" in message)) notified = sent;
  };
  process.stdin.on("end", () => process.exit(0));
  await remote.start();
  await agent.start();
}

function connect(): Transport {
  const url = new URL(expand(definition.url, process.env));
  const headers = Object.entries(mapValues(definition.headers, (value) => expand(value, process.env)));
  const dispatcher = new EnvHttpProxyAgent({ bodyTimeout: 0, headersTimeout: 0 });
  // undici's types for the standard `fetch` are its own copies.
  const proxied = ((target: string, init: object) => fetch(target, { ...init, dispatcher })) as unknown as FetchLike;
  const options = {
    fetch: proxied,
    requestInit: { headers: Object.fromEntries(headers.filter(([, value]) => !isEmptyHeader(value))) },
  };
  return definition.transport === "sse"
    ? new SSEClientTransport(url, options)
    : new StreamableHTTPClientTransport(url, options);
}

/** A library's message may quote the URL or a header, and with it a secret. */
function explain(error: unknown): string {
  const cause = error instanceof Error && error.cause ? ` (${messageOf(error.cause)})` : "";
  return textsOf(definition)
    .flatMap(([, text]) => referencesIn(text))
    .reduce(
      (text, { name }) => (process.env[name] ? text.replaceAll(process.env[name], () => `\${${name}}`) : text),
      `the server ${server} cannot be reached: ${messageOf(error)}${cause}`,
    );
}
