// Which URLs are given to Git. Neither a user, a host nor a path starts with a dash, which SSH would take for an option.

const WITH_SCHEME = /^(https?:\/\/[^-/]|ssh:\/\/(\w[^/]*@)?\[?[\w:][^/@]*\/)/i;
const WITH_USER = /^\w[\w.-]*@(\w[\w.-]*|\[[\da-f:]+\]):[^-]/i;
/** One letter is a drive, a second colon starts a remote helper, and an `@` before the path would end a password. */
const HOST_ALONE = /^(\w[\w.-]+):(?![-:\\]|\/\/|[^/]*@)./;
/** Before a colon these are schemes, here or in other tools. To reach an SSH host of such a name, give the user. */
const NOT_A_HOST = /^(https?|ssh|git|ftps?|file|npm|jsr|gist|github|gitlab|bitbucket)$/i;

/** `https:`, `http:`, `ssh:` or `[<user>@]<host>:<path>`, where the host may be an alias of the user's SSH settings. */
export function isNetworkUrl(url: string): boolean {
  if (/\p{Cc}/u.test(url)) return false;
  const host = HOST_ALONE.exec(url)?.[1];
  return WITH_SCHEME.test(url) || WITH_USER.test(url) || (host !== undefined && !NOT_A_HOST.test(host));
}
