// Presents a remote server as a local one, for an agent that lacks its transport or cannot fill in its variables.
import { SSEClientTransport, SseError } from "@modelcontextprotocol/sdk/client/sse.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { FetchLike, Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { JSONRPCMessage } from "@modelcontextprotocol/sdk/types.js";
import { fetch } from "undici";
import { writeFully } from "../../../base/descriptors.ts";
import { messageOf } from "../../../base/errors.ts";
import { dispatcherFor } from "../../../base/http-dispatcher.ts";
import { mapValues } from "../../../base/values.ts";
import type { RemoteServer } from "../../../model/package/items.ts";
import { expand, isEmptyHeader, referencesIn, textsOf } from "../../../model/package/variables.ts";
import { hideSecretsInText } from "../../../model/secrets/secrets.ts";
import { adoptPassedVariables } from "../passed.ts";
import { readSpec } from "../spec.ts";

const INTERNAL_ERROR = -32603;
const FAREWELL_MS = 1000;
const { server, definition } = readSpec<RemoteServer>(process.argv.slice(2));
adoptPassedVariables(process.env);

relay().catch(fail);

async function relay(): Promise<void> {
  const agent = new StdioServerTransport();
  const remote = await connect();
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
  // An SSE session ends with its stream. Staying would leave the agent waiting for answers that cannot come.
  remote.onerror = (error) => error instanceof SseError && fail(error);
  process.stdin.on("end", () => leave(remote));
  await remote.start();
  await agent.start();
}

/** Tells the server that it may forget the session. Whether it listens makes no difference to the agent. */
function leave(remote: Transport): void {
  const exit = () => process.exit(0);
  setTimeout(exit, FAREWELL_MS);
  if (remote instanceof StreamableHTTPClientTransport) remote.terminateSession().then(exit, exit);
  else exit();
}

function fail(error: unknown): never {
  writeFully(2, `agentpack: ${explain(error)}\n`);
  process.exit(1);
}

async function connect(): Promise<Transport> {
  const url = new URL(expand(definition.url, process.env));
  const headers = Object.entries(mapValues(definition.headers, (value) => expand(value, process.env)));
  // Version 0.1 took HTTP_PROXY for every server, so that stays the last choice.
  const { all_proxy, ALL_PROXY, http_proxy, HTTP_PROXY } = process.env;
  const env = { ...process.env, all_proxy: all_proxy || ALL_PROXY || http_proxy || HTTP_PROXY };
  // A tool may take any time, and an event stream may be silent.
  const dispatcher = await dispatcherFor(env, { connectMs: 10_000, silenceMs: 0, usesSocks: true });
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
  let text = messageOf(error) + cause;
  for (const { name } of textsOf(definition).flatMap(([, field]) => referencesIn(field))) {
    const value = process.env[name]?.trim();
    if (!value) continue;
    for (const form of [value, encodeURI(value), encodeURIComponent(value)])
      text = text.replaceAll(form, () => `\${${name}}`);
  }
  return `the server ${server} cannot be reached: ${hideSecretsInText(text)}`;
}
