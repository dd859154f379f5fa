// A server that is reached over HTTP.
import type { ServerKind } from "./kind.ts";

export interface RemoteLauncher {
  kind: "remote";
  host?: string;
}

export const remote: ServerKind<RemoteLauncher> = {
  parse(definition) {
    if (definition.transport === "stdio") return undefined;
    return { kind: "remote", host: /^\w+:\/\/(?:[^/?#]*@)?([^/?#]+)/.exec(definition.url)?.[1] };
  },
  describe: ({ host }) => ({ status: "unpinnable", host, reason: "its code runs on another machine" }),
  sbom: { type: "service" },
};
