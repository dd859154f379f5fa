import { statSync } from "node:fs";
import type { Env } from "../../base/env.ts";
import type { Process } from "../../base/foreground.ts";
import { mapValues } from "../../base/values.ts";
import type { LocalServer } from "../../model/package/items.ts";
import { expand } from "../../model/package/variables.ts";

/** A local server's arguments, whole environment and folder, with the user's variables filled in. */
export function fillIn(
  server: string,
  { args, env, cwd }: Pick<LocalServer, "args" | "env" | "cwd">,
  user: Env,
): Omit<Process, "executable"> {
  const fill = (text: string) => expand(text, user);
  const folder = (cwd && fill(cwd)) || undefined;
  if (folder && !statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`the server ${server} starts in ${cwd}, which is no folder. Create it, or change \`cwd\`.`);
  return { args: args.map(fill), env: { ...user, ...mapValues(env, fill) }, cwd: folder };
}
