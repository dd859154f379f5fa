// The files of a source that stay out of a build: those that the author excludes, and those that hold secrets.

import { readFileSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import ignore from "ignore";
import { readIfExists } from "../../base/files.ts";
import { decodeText } from "../../base/text.ts";
import type { Diagnostic } from "../../model/diagnostic.ts";

export const IGNORE_FILE = ".agentpackignore";

/** Paths start at the source, and are `/`-separated. */
export interface Exclusions {
  /** A folder's path ends in `/`. */
  isIgnored(path: string): boolean;
  /** `file` is where the content of `path` is. Without it, the name alone decides. */
  isSecret(path: string, file?: string): boolean;
}

const SECRET_NAMES = ignore().add([
  ...[".env", ".env.*", ".env-*", ".env_*", ".env~", "*.env", ".envrc", ".dev.vars", ".dev.vars.*", "!.env/"],
  ...[
    "id_rsa",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
    "*.key",
    "*.p12",
    "*.pfx",
    "*.ppk",
    "*.jks",
    "*.keystore",
    "*.kdbx",
  ],
  ...[".netrc", "_netrc", ".git-credentials", ".pgpass", ".pypirc", ".htpasswd", ".vault-token", "*.tfstate*"],
  ...["credentials.json", ".credentials.json", "client_secret*.json", ".secrets", "secrets.json", "secrets.toml"],
  ...["secrets.yaml", "secrets.yml", "credentials.toml", "credentials.yaml", "credentials.yml"],
  ...[".flaskenv", "env.local", "secrets.*.json", "*.tfvars"],
  ...["**/.docker/config.json", "**/.kube/config", "**/.codex/auth.json"],
  "**/.claude/settings.local.json",
]);
const SECRET_FOLDER = /(^|\/)\.(ssh|aws|gnupg)\//i;
/** A sample for users to fill in, or a text or program that is merely named after such a file. */
const ONLY_ABOUT_SECRETS =
  /(^|[._-])(example|sample|template|tmpl|dist|schema)(\.(env|json|toml|ya?ml))?$|\.(md|pub|[cm]?[jt]s|py)$/i;
/** Files whose name leaves it open. A document or a program may well quote a key as an example. */
const MAY_HOLD_SECRET = /^\.?[^.]*$|\.(pem|p8|asc|json|txt|ya?ml|bak|old)$/i;
const LARGEST_KEY_FILE = 64 * 1024;
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----[^<>]{0,200}?[A-Za-z\d+/]{40}/;
const SECRET_SETTING = {
  ".npmrc": /_(auth|authToken|password)[ \t]*=[ \t]*["']?[^\s"'$]/,
  ".yarnrc.yml": /npmAuth(Token|Ident):[ \t]*["']?[^\s"'$]/,
  credentials: /(secret_access_key|password|token|api_key)[ \t]*[=:][ \t]*["']?[^\s"'$]/i,
};

export function readExclusions(dir: string): Exclusions {
  const text = decodeText(readIfExists(join(dir, IGNORE_FILE)) ?? Buffer.alloc(0));
  const rules = ignore({ ignorecase: false }).add(text);
  // Only its own path keeps a secret file, so that `!skills/**` does not publish one by accident.
  const kept = new Set(text.split("\n").flatMap((line) => /^!\/?(.+)/.exec(line.trimEnd())?.[1] ?? []));
  return {
    isIgnored: (path) => path === IGNORE_FILE || (ignore.isPathValid(path) && rules.ignores(path)),
    isSecret: (path, file) => !kept.has(path) && looksSecret(path, file),
  };
}

export function secretLeftOut(path: string): Diagnostic {
  return {
    code: "BUILD_SECRET_FILE",
    severity: "info",
    message: `${path} looks like a secret file, so it is left out`,
    location: { file: path },
    hint: `If it holds no secret and has to ship, add the line \`!${path}\` to ${IGNORE_FILE}`,
  };
}

function looksSecret(path: string, file?: string): boolean {
  const name = posix.basename(path);
  if (SECRET_FOLDER.test(path)) return true;
  if (ONLY_ABOUT_SECRETS.test(name)) return false;
  if (ignore.isPathValid(path) && SECRET_NAMES.ignores(path)) return true;
  if (!file || !MAY_HOLD_SECRET.test(name) || statSync(file).size > LARGEST_KEY_FILE) return false;
  const content = readFileSync(file, "latin1");
  const setting = Object.entries(SECRET_SETTING).find(([known]) => known === name)?.[1];
  return !content.startsWith("#!") && (PRIVATE_KEY.test(content) || !!setting?.test(content));
}
