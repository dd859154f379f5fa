/** Over HTTP a user name may be a token. Over SSH it is part of the address, and only a password goes. */
export function withoutCredentials(url: string): string {
  // What follows a colon and is no port is a password, which may have a slash in it.
  return url
    .replace(/^((?:git\+)?https?:\/\/)(?:[^/]*|[^/:[]*:(?!\d*\/)[^@]*)@/i, "$1")
    .replace(/^((?:git\+)?ssh:\/\/[^/:@]*):[^/]*@/i, "$1@");
}
