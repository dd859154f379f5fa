// Logins live in memory, so a restart of the gateway ends them all.
import { setMaxListeners } from "node:events";
import { sha256 } from "../../base/hash.ts";
import { Refusal } from "../refusal.ts";
import { isSameSecret, newSecret } from "../secrets.ts";

export const LOGIN_MS = 12 * 60 * 60_000;
const ATTEMPTS = { count: 10, ms: 60_000 };

export interface Login {
  /** Browsers send the cookie to every port of the host. Only the app's own origin can read this. */
  token: string;
  /** Identifies the password that this login was made with. */
  salt: string;
  signedInAt: Date;
  expiresAt: Date;
  /** Aborts when the login ends. */
  ending: AbortController;
}

export class Logins {
  readonly #byCookie = new Map<string, Login>();
  readonly #currentSalt: () => string | undefined;
  #attempts: number[] = [];

  constructor(currentSalt: () => string | undefined) {
    this.#currentSalt = currentSalt;
  }

  /** One count for everybody: behind a proxy, all callers have the same address. */
  countAttempt(): void {
    const now = Date.now();
    this.#attempts = this.#attempts.filter((at) => at > now - ATTEMPTS.ms && at <= now);
    if (this.#attempts.length >= ATTEMPTS.count)
      throw new Refusal(429, "TOO_MANY_ATTEMPTS", "there were too many attempts", { hint: "Try again in a minute" });
    this.#attempts.push(now);
  }

  open(salt: string): { cookie: string; login: Login } {
    const [cookie, now] = [newSecret(), Date.now()];
    const times = { signedInAt: new Date(now), expiresAt: new Date(now + LOGIN_MS) };
    const login = { token: newSecret(), salt, ...times, ending: new AbortController() };
    setMaxListeners(0, login.ending.signal);
    login.ending.signal.addEventListener("abort", () => this.#byCookie.delete(sha256(cookie)));
    this.#byCookie.set(sha256(cookie), login);
    return { cookie, login };
  }

  find(cookie: string | undefined, token: string | undefined): Login | undefined {
    this.endLapsed();
    const login = this.#byCookie.get(sha256(cookie ?? ""));
    return login && isSameSecret(token, login.token) ? login : undefined;
  }

  /** Those that are too old, or whose password was reset. */
  endLapsed(): void {
    if (this.#byCookie.size === 0) return;
    const salt = this.#currentSalt();
    for (const login of this.#byCookie.values())
      if (login.salt !== salt || login.expiresAt.getTime() <= Date.now()) login.ending.abort();
  }
}
