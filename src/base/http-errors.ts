import type { IncomingMessage } from "node:http";
import type { Env } from "./env.ts";
import { AgentpackError, messageOf } from "./errors.ts";
import { tlsHint } from "./network-settings.ts";

const MAX_RETRY_AFTER_MS = 60_000;
export const TRY_AGAIN = "Check your connection, then run the command again";

/** The request failed, as opposed to whatever was done with its answer. */
export class HttpError extends AgentpackError {
  /** Absent if no answer came. */
  status?: number;
  /** The least time to wait before another try. Absent if one would fail the same way. */
  retryAfterMs?: number;
}

export function redirectError(url: URL, problem: string): HttpError {
  return new HttpError("BAD_REDIRECT", `${shown(url)} ${problem}`, { hint: "Check the address and any proxy" });
}

export function statusError(url: URL, { statusCode: status = 0, headers }: IncomingMessage): HttpError {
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

export function networkError(place: string, cause: NodeJS.ErrnoException, env: Env): HttpError {
  if (cause instanceof HttpError) return cause;
  const code = cause.code ?? "";
  if (/CERT|SSL|TLS|EPROTO|SIGNATURE/.test(code)) {
    return new HttpError("TLS", `TLS failed for ${place}: ${cause.message.trim()}`, {
      hint: tlsHint(env),
      cause,
    });
  }
  const reason = NETWORK_CAUSES[code] ?? messageOf(cause);
  return transient(new HttpError("NETWORK", `cannot reach ${place}: ${reason}`, { hint: TRY_AGAIN, cause }));
}

export function transient(error: HttpError, waitMs = 0): HttpError {
  error.retryAfterMs = waitMs;
  return error;
}

/** Logins and signed queries stay out of messages. */
export function shown(url: URL): string {
  return url.origin + url.pathname;
}
