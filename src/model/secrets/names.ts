// Tells from a setting's name and value whether it is a credential.

export const HIDDEN = "(hidden)";

const SECRET_WORD =
  /(token|secret|passw(or)?d|passphrase|(?<!old)pwd|(api|access|account|private|secret)key)$|^(key|authorization|cookie)$/;
const SECRET_LAST_WORD = /^(auth|bearer|credentials?|jwt|pass|passcode|pat|pw|sig|signature)$/;
/** `TOKEN_FILE` and `KEY_ID` say something about a secret, and hold none. */
const ABOUT_A_SECRET =
  /^(cmd|command|dir|enabled|endpoint|env|file|format|header|id|length|limit|method|mode|name|path|prefix|stdin|ttl|type|uri|url|var)$/;
const HARMLESS_WORD = /^(cache|max|no|partition|primary|project|public|publishable|sort)$/;
const REFERENCE = /\$\{[^{}]*\}|^\$[A-Z_][A-Z\d_]*$/;
/** `${PASSWORD:-postgres}` is a default for development. This is not. */
const RANDOM_DEFAULT = /^\$\{\w+:-(?=[^{}]*\d)(?=[^{}]*[A-Za-z])[^{}\s]{10,}\}$/;
const SCHEME = /^\s*(bearer|basic|token)(\s+|$)/i;
const PLACEHOLDER = /^(|true|false|yes|no|on|off|none|null|oauth2?|[01]|<.*>|your[-_ ].*|x{3,}|\*+|\.{3})$/i;
const FILE_PATH = /^((\.\.?|~|[a-z]:)[\\/]|\/(etc|home|opt|run|tmp|Users|var)\/|\/.*\.\w{1,5}$)/i;

export function isSecret(name: string, value: string): boolean {
  const isWorkingDirectory = name === "PWD" && /^[/.$]/.test(value);
  return namesSecret(name) && isLiteral(value) && !FILE_PATH.test(value) && !isWorkingDirectory;
}

export function namesSecret(name: string): boolean {
  const words = name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z]+/)
    .filter(Boolean);
  const last = words.at(-1) ?? "";
  const index = words.findLastIndex((word) => SECRET_WORD.test(word));
  const isNamed = SECRET_LAST_WORD.test(last) || (index >= 0 && !HARMLESS_WORD.test(words[index - 1] ?? ""));
  return isNamed && !ABOUT_A_SECRET.test(last);
}

/** Neither a reference to a variable nor a placeholder. */
export function isLiteral(value: string): boolean {
  const bare = value.replace(SCHEME, "").trim();
  if (RANDOM_DEFAULT.test(bare)) return true;
  return bare !== HIDDEN && !REFERENCE.test(bare) && !PLACEHOLDER.test(bare);
}
