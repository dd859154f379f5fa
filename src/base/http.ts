import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { Env } from "./env.ts";
import { send } from "./http-connection.ts";
import { HttpError, redirectError, shown, statusError, TRY_AGAIN, transient } from "./http-errors.ts";

export { HttpError };

const PAUSES_MS = [100, 400];
const MAX_REDIRECTS = 10;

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
