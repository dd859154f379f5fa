import { AgentpackError } from "../../base/errors.ts";
import { readStagedJson } from "../../base/staged-json.ts";
import type { LocalServer, RemoteServer } from "../../model/package/items.ts";

/** The JSON file that tells a runner which server to start. Its variables are not expanded, so it holds none of their values. */
export interface RunnerSpec<Server extends LocalServer | RemoteServer> {
  version: 1;
  server: string;
  definition: Server;
}

export function readSpec<Server extends LocalServer | RemoteServer>(args: string[]): RunnerSpec<Server> {
  const [flag, file] = args;
  if (flag !== "--spec" || !file) throw new AgentpackError("USAGE", "expected --spec <file>");
  return readStagedJson<RunnerSpec<Server>>(file);
}
