import type { Env } from "../../base/env.ts";

/** That variable is for global installs and `npx`, which passes it on. In a project, npm refuses to work while it is set. */
export function withoutAllowScripts(env: Env): Env {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !/^npm_config_allow[_-]scripts$/i.test(name)));
}
