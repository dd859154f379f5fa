// Recognises credentials that are written out in a server's definition, by the name that they have or by their shape.
import { mapValues } from "../../base/values.ts";
import type { ServerDefinition } from "../package/items.ts";
import { type Found, maskOpaquePaths, maskText, mayBeScript } from "./forms.ts";
import { HIDDEN, isSecret } from "./names.ts";

export interface InlineSecret {
  field: "env" | "headers" | "oauth" | "args" | "url" | "command";
  /** The variable, header, setting, flag or URL parameter; else a place such as `argument 2`. Never the value. */
  name: string;
}

/** `label` is the value's key, or for an argument the word before it. */
type Mask = (value: string, found: Found, label: string, isArgument: boolean) => string;

/** A whole argument such as `--token=…`, `TOKEN=…` or `Authorization: …`. */
const LABELLED = /^(([\w-]+)(?:=|:(?!\/\/) *))(.+)$/;
const ONE_WORD = /^(?:(?:Bearer|Basic|Token) )?[^\s;&|`(]+$/;
const TAKES_A_SETTING = /^(-e|--env|-H|--headers?)$/;

export function inlineSecrets(definition: ServerDefinition): InlineSecret[] {
  return findWith(maskValue, definition);
}

/** What may be a credential and may be none, beyond `inlineSecrets`. */
export function suspectedSecrets(definition: ServerDefinition): InlineSecret[] {
  return findWith(maskOpaquePaths, hideWith(maskValue, definition));
}

/** A copy to show to people. Only credentials and suspects are hidden, so the rest still says what would run. */
export function hideSecrets<T extends ServerDefinition>(definition: T): T {
  return hideWith(maskOpaquePaths, hideWith(maskValue, definition));
}

/** Hides the credentials in a URL, a command line or a message. */
export function hideSecretsInText(text: string): string {
  return maskText(text, () => {});
}

/** Hides the credentials in one value. `label` is its key, or for an argument the word before it. */
export function hideSecretsInValue(value: string, label: string, isArgument = false): string {
  return maskValue(value, () => {}, label, isArgument);
}

function findWith(mask: Mask, definition: ServerDefinition): InlineSecret[] {
  const secrets = new Map<string, InlineSecret>();
  maskServer(mask, definition, (field, name) => secrets.set(`${field} ${name}`, { field, name }));
  return [...secrets.values()];
}

function hideWith<T extends ServerDefinition>(mask: Mask, definition: T): T {
  return { ...definition, ...maskServer(mask, definition, () => {}) };
}

function maskServer(
  mask: Mask,
  server: ServerDefinition,
  report: (field: InlineSecret["field"], name: string) => void,
) {
  const maskTable = (field: InlineSecret["field"], table: Record<string, string>) =>
    mapValues(table, (value, name) => mask(value, () => report(field, name), name, false));
  if (server.transport === "stdio") {
    return {
      command: mask(server.command, (name = "command") => report("command", name), "", false),
      env: maskTable("env", server.env),
      args: server.args.map((arg, index) =>
        mask(arg, (name = `argument ${index + 1}`) => report("args", name), server.args[index - 1] ?? "", true),
      ),
    };
  }
  const clientSecret = server.oauth?.clientSecret;
  return {
    url: mask(server.url, (name = "url") => report("url", name), "", false),
    headers: maskTable("headers", server.headers),
    ...(clientSecret && { oauth: { ...server.oauth, ...maskTable("oauth", { clientSecret }) } }),
  };
}

function maskValue(value: string, found: Found, label: string, isArgument: boolean): string {
  if (isArgument) return maskArgument(value, label, found);
  if (!isSecret(label, value)) return maskText(value, found);
  found(label);
  return HIDDEN;
}

function maskArgument(arg: string, previous: string, found: Found): string {
  const isValue = /^[^\s-]\S*$/.test(arg) || (/^[^\s-]/.test(arg) && !mayBeScript(arg));
  if (/^--?[\w-]+$/.test(previous) && isValue && isSecret(previous, arg)) {
    found(previous);
    return HIDDEN;
  }
  const [, label, name = "", value = ""] = LABELLED.exec(arg) ?? [];
  // Elsewhere `TOKEN=x ./start` is a script, of which only the first word is the secret.
  const isSetting = (name.startsWith("--") || TAKES_A_SETTING.test(previous)) && !mayBeScript(value);
  if (!(isSetting || ONE_WORD.test(value)) || !isSecret(name, value)) return maskText(arg, found);
  found(name);
  return label + HIDDEN;
}
