import { createStore } from "../store.ts";

/** public/theme.js reads the same key before the app starts. */
const KEY = "agentpack.theme";

export const theme = createStore(localStorage.getItem(KEY) ?? "system");

export function chooseTheme(name: string): void {
  localStorage.setItem(KEY, name);
  document.documentElement.dataset.theme = name;
  theme.set(name);
}
