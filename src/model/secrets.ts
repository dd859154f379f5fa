// Recognises credentials that are written out in a server's definition, by the name that they have or by their shape.
import { mapValues } from "../base/values.ts";
import type { ServerDefinition } from "./items.ts";

export interface InlineSecret {
  field: "env" | "headers" | "oauth" | "args" | "url" | "command";
  /** The variable, header, setting, flag or URL parameter; else a place such as `argument 2`. Never the value. */
  name: string;
}

type Found = (name?: string) => void;

export const HIDDEN = "(hidden)";
const SECRET_WORD = /(token|secret|passw(or)?d|passphrase|(api|access|private)key)$|^(key|authorization|cookie)$/;
const SECRET_LAST_WORD = /^(auth|bearer|credentials?|jwt|pass|pat|sig|signature)$/;
/** `TOKEN_FILE` and `KEY_ID` say something about a secret, and hold none. */
const ABOUT_A_SECRET =
  /^(cmd|command|dir|enabled|endpoint|env|file|format|header|id|length|limit|method|mode|name|path|prefix|stdin|ttl|type|uri|url|var)$/;
const HARMLESS_WORD = /^(cache|max|no|partition|primary|project|public|publishable|sort)$/;
const REFERENCE = /\$\{[^}]*\}|^\$[A-Z_][A-Z\d_]*$/;
const SCHEME = /^\s*(bearer|basic|token)(\s+|$)/i;
const PLACEHOLDER = /^(|true|false|yes|no|on|off|none|null|oauth2?|[01]|<.*>|your[-_ ].*|x{3,}|\*+|\.{3})$/i;
const FILE_PATH = /^((\.\.?|~|[a-z]:)[\\/]|\/(etc|home|opt|run|tmp|Users|var)\/|\/.*\.\w{1,5}$)/i;
/** Tokens that their issuers made recognisable. */
const KNOWN_TOKEN =
  /\b(?:gh[pousr]_[A-Za-z\d]{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|npm_[A-Za-z\d]{30,}|(?<!-)sk-(?=[\w-]{0,80}\d)[\w-]{24,}|[sr]k_(?:live|test)_\w{16,}|xox[abeprs]-[\w-]{10,}|A[KS]IA[A-Z\d]{16}\b|AIza[\w-]{35}|(?<!-)eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]+)|-----BEGIN [A-Z ]*PRIVATE KEY-----[\w\s+/=\\]*/g;
const URL_LOGIN = /(?<=:\/\/)((?:\$\{[^}]*\}|[^\s/:@$])*)(?::([^\s/]*))?(?=@)/g;
const TOKEN_AS_USER = /^(?=.*\d)[\w-]{20,}$/;
/** A URL's parameter, a part of a connection string, or an assignment or flag in a shell line. */
const ASSIGNMENT = /(?<![\w.-])([\w.-]+)=(["']?)((?:\$\{[^}]*\}|(?!\$\()[^\s&;#"'`|<>()?])+)/g;
const SCHEME_IN_TEXT = /(?<=\b(?:Bearer|Basic) )[\w.~+/=-]{8,}/g;

export function inlineSecrets(definition: ServerDefinition): InlineSecret[] {
  const secrets = new Map<string, InlineSecret>();
  mask(definition, (field, name) => secrets.set(`${field} ${name}`, { field, name }));
  return [...secrets.values()];
}

/** A copy to show to people. Only the credentials are hidden, so the rest still says what would run. */
export function hideSecrets<T extends ServerDefinition>(definition: T): T {
  return { ...definition, ...mask(definition, () => {}) };
}

/** The same for a URL, a command line or a message. */
export function hideSecretsInText(text: string): string {
  return maskText(text, () => {});
}

function mask(server: ServerDefinition, report: (field: InlineSecret["field"], name: string) => void) {
  const maskTable = (field: InlineSecret["field"], table: Record<string, string>) =>
    mapValues(table, (value, name) => maskNamed(name, value, () => report(field, name)));
  if (server.transport === "stdio") {
    return {
      command: maskText(server.command, (name = "command") => report("command", name)),
      env: maskTable("env", server.env),
      args: server.args.map((arg, index) =>
        maskArgument(arg, server.args[index - 1] ?? "", (name = `argument ${index + 1}`) => report("args", name)),
      ),
    };
  }
  const clientSecret = server.oauth?.clientSecret;
  return {
    url: maskText(server.url, (name = "url") => report("url", name)),
    headers: maskTable("headers", server.headers),
    ...(clientSecret && { oauth: { ...server.oauth, ...maskTable("oauth", { clientSecret }) } }),
  };
}

function maskArgument(arg: string, previous: string, found: Found): string {
  // A word with spaces may be a script, which whoever approves the server has to see.
  if (/^--?[\w-]+$/.test(previous) && /^[^\s-]\S*$/.test(arg) && isSecret(previous, arg)) {
    found(previous);
    return HIDDEN;
  }
  const [, label, name = "", value = ""] =
    /^(([\w-]+)(?:=|:(?!\/\/) *))((?:(?:Bearer|Basic|Token) )?[^\s;&|`(]+)$/.exec(arg) ?? [];
  if (!isSecret(name, value)) return maskText(arg, found);
  found(name);
  return label + HIDDEN;
}

function maskNamed(name: string, value: string, found: Found): string {
  if (!isSecret(name, value)) return maskText(value, found);
  found(name);
  return HIDDEN;
}

function maskText(text: string, found: Found): string {
  const hide = (name?: string) => {
    found(name);
    return HIDDEN;
  };
  return text
    .replace(URL_LOGIN, (whole, user: string, password?: string) => {
      if (password) return isLiteral(password) ? `${user}:${hide()}` : whole;
      return TOKEN_AS_USER.test(user) ? hide() : whole;
    })
    .replace(ASSIGNMENT, (whole, name: string, quote: string, value: string) =>
      isSecret(name, value) ? `${name}=${quote}${hide(name)}` : whole,
    )
    .replace(SCHEME_IN_TEXT, (value) => (isLiteral(value) ? hide() : value))
    .replace(KNOWN_TOKEN, () => hide());
}

export function isSecret(name: string, value: string): boolean {
  const words = name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z]+/)
    .filter(Boolean);
  const last = words.at(-1) ?? "";
  const index = words.findLastIndex((word) => SECRET_WORD.test(word));
  const isNamed = SECRET_LAST_WORD.test(last) || (index >= 0 && !HARMLESS_WORD.test(words[index - 1] ?? ""));
  return isNamed && !ABOUT_A_SECRET.test(last) && isLiteral(value) && !FILE_PATH.test(value);
}

function isLiteral(value: string): boolean {
  const bare = value.replace(SCHEME, "").trim();
  return !REFERENCE.test(bare) && !PLACEHOLDER.test(bare);
}
