import type { Env } from "../../base/env.ts";
import type { ServerDefinition } from "./items.ts";

export interface Reference {
  name: string;
  /** What `${NAME:-…}` gives when the variable has no value. */
  fallback?: string;
}

const REFERENCE = /\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

export function referencesIn(text: string): Reference[] {
  return [...text.matchAll(REFERENCE)].map(([, name = "", fallback]) => ({ name, fallback }));
}

export function replaceReferences(text: string, replace: (reference: Reference) => string): string {
  return text.replace(REFERENCE, (_whole, name: string, fallback?: string) => replace({ name, fallback }));
}

export function expand(text: string, env: Env): string {
  return replaceReferences(text, ({ name, fallback }) => env[name] || fallback || "");
}

/** A header such as `Bearer ${TOKEN:-}` with no token. Sending it would keep a server from offering its sign-in. */
export function isEmptyHeader(value: string): boolean {
  return /^\s*((bearer|basic|token)\s+)?$/i.test(value);
}

export type ServerField = "command" | "args" | "env" | "cwd" | "url" | "headers";

/** Every text of a definition in which a variable may stand. */
export function textsOf(server: ServerDefinition): [field: ServerField, text: string][] {
  const fields: [ServerField, string[]][] =
    server.transport === "stdio"
      ? [
          ["command", [server.command]],
          ["args", server.args],
          ["env", Object.values(server.env)],
          ["cwd", server.cwd ? [server.cwd] : []],
        ]
      : [
          ["url", [server.url]],
          ["headers", Object.values(server.headers)],
        ];
  return fields.flatMap(([field, texts]) => texts.map((text): [ServerField, string] => [field, text]));
}
