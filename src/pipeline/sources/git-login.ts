// Any user can read a process's arguments, and Git passes a URL on to its helpers. So a login travels apart from it.
import { unescape as decode } from "node:querystring";
import type { Env } from "../../base/env.ts";
import { AgentpackError } from "../../base/errors.ts";
import { hideSecretsInText } from "../../model/secrets/secrets.ts";
import { withoutCredentials } from "../../model/source.ts";

export interface Login {
  /** Go before Git's command, and hold nothing of the login. */
  args: string[];
  env: Env;
  /** Git settings for a second try, where the URL names a user whose password is with their own credential helper. */
  fallback?: Record<string, string>;
}

/** `printf` is built into the shell, so the values become no program's arguments. */
const HELPER = `!f() { test "$1" != get || printf 'username=%s\\npassword=%s\\n' "$AGENTPACK_GIT_USER" "$AGENTPACK_GIT_PASSWORD"; }; f`;

/** The login of an HTTP URL, as a credential helper that answers for the URL's host alone. */
export function loginOf(url: string): Login | undefined {
  const address = withoutCredentials(url);
  const [origin, scheme = ""] = /^(https?:\/\/)[^/?#]*/i.exec(address) ?? [];
  if (!origin || address === url) return undefined;
  const written = url.slice(scheme.length, scheme.length + url.length - address.length - 1);
  const [user = "", ...rest] = written.split(":").map((part) => decode(part));
  const password = rest.join(":");
  if (/\p{Cc}/u.test(user + password)) {
    throw new AgentpackError("INVALID_SOURCE", `the login for ${address} has a control character`, {
      hint: "Correct the URL, or leave the login to a Git credential helper",
    });
  }
  // A token may stand in the user's place. Git would put that into the question that it passes to an askpass program.
  const isUserName = user !== "" && rest.length === 0 && hideSecretsInText(url) === url;
  return {
    // The empty value clears the user's helpers, which would answer first.
    args: ["", HELPER].flatMap((helper) => ["-c", `credential.${origin}.helper=${helper}`]),
    env: { AGENTPACK_GIT_USER: user, AGENTPACK_GIT_PASSWORD: password },
    fallback: isUserName ? { [`credential.${origin}.username`]: user } : undefined,
  };
}
