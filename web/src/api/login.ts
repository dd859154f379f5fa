import { createStore } from "../store.ts";

const KEY = "agentpack.token";

/** The half of a login that the cookie is not. All tabs share it. */
export const loginToken = createStore(localStorage.getItem(KEY));

addEventListener("storage", () => loginToken.set(localStorage.getItem(KEY)));

export function keepLogin(token: string): void {
  localStorage.setItem(KEY, token);
  loginToken.set(token);
}

/** A late refusal of an earlier login's token must not end the present one. */
export function forgetLogin(token = loginToken.get()): void {
  if (localStorage.getItem(KEY) === token) localStorage.removeItem(KEY);
  loginToken.set(localStorage.getItem(KEY));
}
