import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { Env } from "./env.ts";
import { AgentpackError, messageOf } from "./errors.ts";

const PAUSES_MS = [100, 400];
const MAX_RETRY_AFTER_MS = 60_000;
const MAX_REDIRECTS = 10;
const DEFAULT_TIMEOUT_SECONDS = 30;
const TRY_AGAIN = "Check your connection, then run the command again";

export interface HttpOptions {
  env: Env;
  /** Sent to the first site only, never across a redirect to another. */
  headers?: Record<string, string>;
  /** Hears why a try failed, before the pause that precedes the next. */
  onRetry?: (reason: string, pauseMs: number) => void;
}

export interface HttpResponse {
  headers: IncomingHttpHeaders;
  body: AsyncIterable<Buffer>;
}

/** The request failed, as opposed to whatever was done with its answer. */
export class HttpError extends AgentpackError {
  /** Absent if no answer came. */
  status?: number;
  /** The least time to wait before another try. Absent if one would fail the same way. */
  retryAfterMs?: number;
}

/**
 * Streams a GET into `consume`. Network errors, 429 and 5xx get three tries. A body can break off, so `consume` may
 * be called again and must then start afresh.
 */
export async function download<T>(
  url: string,
  options: HttpOptions,
  consume: (response: HttpResponse) => Promise<T>,
): Promise<T> {
  for (let attempt = 0; ; attempt++) {
    try {
      return await downloadOnce(new URL(url), options, consume);
    } catch (error) {
      const backOff = PAUSES_MS[attempt];
      if (!(error instanceof HttpError) || error.retryAfterMs === undefined || backOff === undefined) throw error;
      const pause = Math.max(backOff, error.retryAfterMs);
      options.onRetry?.(error.message, pause);
      await sleep(pause);
    }
  }
}

async function downloadOnce<T>(
  first: URL,
  { env, headers }: HttpOptions,
  consume: (response: HttpResponse) => Promise<T>,
): Promise<T> {
  let url = first;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await send(url, url.origin === first.origin ? headers : undefined, env);
    try {
      const { statusCode = 0, headers: answer } = response;
      if (statusCode === 200) return await consume({ headers: answer, body: bodyOf(response, url) });
      if (statusCode < 300 || statusCode > 399 || !answer.location) throw statusError(url, response);
      url = redirectTarget(url, answer.location);
    } finally {
      response.destroy();
    }
  }
  throw redirectError(first, "redirects without end");
}

/** The one place where a connection is made. Node's own client costs a fraction of `fetch` to load. */
function send(url: URL, headers: Record<string, string> | undefined, env: Env): Promise<IncomingMessage> {
  const { get } = process.getBuiltinModule(url.protocol === "https:" ? "node:https" : "node:http");
  const seconds = timeoutSeconds(env);
  return new Promise((resolve, reject) => {
    let answer: IncomingMessage | undefined;
    const request = get(url, { headers: { "user-agent": "agentpack", ...headers }, timeout: seconds * 1000 });
    request.on("error", (error) => reject(networkError(url, error)));
    request.on("response", (response) => {
      answer = response;
      resolve(response);
    });
    request.on("timeout", () => {
      const stage = request.socket?.connecting ? "no connection" : answer ? "the download stalled" : "no answer";
      const error = new HttpError("TIMEOUT", `${shown(url)} timed out: ${stage} for ${seconds} s`, {
        hint: "Check your connection, or allow more seconds with AGENTPACK_HTTP_TIMEOUT",
      });
      (answer ?? request).destroy(transient(error));
    });
  });
}

function timeoutSeconds(env: Env): number {
  const seconds = Number(env.AGENTPACK_HTTP_TIMEOUT || DEFAULT_TIMEOUT_SECONDS);
  if (seconds > 0 && seconds <= 86_400) return seconds;
  throw new AgentpackError("INVALID_SETTING", `AGENTPACK_HTTP_TIMEOUT is \`${env.AGENTPACK_HTTP_TIMEOUT}\``, {
    hint: "Give a number of seconds, up to a day",
  });
}

async function* bodyOf(response: IncomingMessage, url: URL): AsyncIterable<Buffer> {
  try {
    yield* response;
  } catch (cause) {
    if (cause instanceof HttpError) throw cause;
    throw transient(new HttpError("NETWORK", `the download of ${shown(url)} was cut off`, { hint: TRY_AGAIN, cause }));
  }
}

function redirectTarget(from: URL, location: string): URL {
  const to = URL.canParse(location, from.href) ? new URL(location, from) : undefined;
  if (to && (to.protocol === "https:" || to.protocol === from.protocol)) return to;
  throw redirectError(from, "redirects to an address that is not HTTPS");
}

function redirectError(url: URL, problem: string): HttpError {
  return new HttpError("BAD_REDIRECT", `${shown(url)} ${problem}`, { hint: "Check the address and any proxy" });
}

function statusError(url: URL, { statusCode: status = 0, headers }: IncomingMessage): HttpError {
  const busy = status === 429 || status >= 500;
  const wait = busy ? retryAfterMs(headers["retry-after"]) : 0;
  const later = wait > 0 ? `in ${Math.ceil(wait / 1000)} s, as the server asks` : "later";
  const error = new HttpError("HTTP_STATUS", `${shown(url)} answered with HTTP status ${status}`, {
    hint: busy ? `Run the command again ${later}` : "Check the address and any proxy",
  });
  error.status = status;
  return busy && wait <= MAX_RETRY_AFTER_MS ? transient(error, wait) : error;
}

/** `Retry-After` is a number of seconds or a date. */
function retryAfterMs(header = ""): number {
  return (/^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now()) || 0;
}

const NETWORK_CAUSES: Record<string, string> = {
  ENOTFOUND: "its host name is not known",
  EAI_AGAIN: "its host name could not be looked up",
  ECONNREFUSED: "the connection was refused",
  ECONNRESET: "the connection was dropped",
  ENETUNREACH: "the network is down",
  EHOSTUNREACH: "there is no route to its host",
  ETIMEDOUT: "the connection timed out",
};

function networkError(url: URL, cause: NodeJS.ErrnoException): HttpError {
  if (cause instanceof HttpError) return cause;
  const code = cause.code ?? "";
  if (/CERT|SSL|TLS|EPROTO|SIGNATURE/.test(code)) {
    return new HttpError("TLS", `TLS failed for ${shown(url)}: ${cause.message.trim()}`, {
      hint: "If your network has its own certificate authority, name its file in NODE_EXTRA_CA_CERTS",
      cause,
    });
  }
  const reason = NETWORK_CAUSES[code] ?? messageOf(cause);
  return transient(new HttpError("NETWORK", `cannot reach ${shown(url)}: ${reason}`, { hint: TRY_AGAIN, cause }));
}

function transient(error: HttpError, waitMs = 0): HttpError {
  error.retryAfterMs = waitMs;
  return error;
}

/** Logins and signed queries stay out of messages. */
function shown(url: URL): string {
  return url.origin + url.pathname;
}
