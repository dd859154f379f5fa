import { mapValues } from "../../base/values.ts";
import type { Placed } from "../../model/agent/placed.ts";
import type { PlanBuilder } from "../../model/agent/plan.ts";
import type { LanguageServer } from "../../model/package/items.ts";
import { normalizeReferences } from "../read/server-definition.ts";
import { anchorIn } from "./servers.ts";
import { fillServerVariables } from "./variables.ts";

/** Writes the `.lsp.json` of a plugin in Claude Code's layout. */
export function placeLanguageServers(builder: PlanBuilder, file: string): void {
  const servers = languageServerEntries(builder);
  if (servers.length > 0) builder.writeJson(file, Object.fromEntries(servers));
}

export function languageServerEntries(builder: PlanBuilder): [string, unknown][] {
  return builder.items.lsp.map((server) => {
    const { command, args, env, extensionToLanguage, options } = anchorLanguageServer(builder, server);
    builder.deliver(server, "native", server.alias);
    return [server.alias, { ...options, command, args, env, extensionToLanguage }];
  });
}

/** A language server with the references to its package, the project and its options filled in. */
export function anchorLanguageServer(builder: PlanBuilder, server: Placed<LanguageServer>): LanguageServer {
  const fill = (text: string) =>
    fillServerVariables(normalizeReferences(text), server, { ...builder, fillsOptions: false });
  const anchor = (text: string) => anchorIn(server)(fill(text));
  return {
    ...server,
    command: anchor(server.command),
    args: server.args.map(anchor),
    env: mapValues(server.env, anchor),
  };
}
