import type { PlanBuilder } from "../../model/agent/plan.ts";
import type { ServerDefinition } from "../../model/package/items.ts";
import { referencesIn, replaceReferences, type ServerField } from "../../model/package/variables.ts";
import { anchorLanguageServer } from "../../pipeline/plan/language-servers.ts";
import { prepareServers, type ServerSupport } from "../../pipeline/plan/servers.ts";

const SERVERS: ServerSupport = { understands, cwd: true, sse: true, options: ["tools", "toolTimeoutSeconds"] };

/** Gives the arguments that load the servers. As part of the plugin they would start in its folder, not the project. */
export function placeServers(builder: PlanBuilder): string[] {
  const servers = serverEntries(builder);
  if (servers.length === 0) return [];
  return [`--additional-mcp-config=@${builder.writeJson("mcp.json", { mcpServers: Object.fromEntries(servers) })}`];
}

export function serverEntries(builder: PlanBuilder, limits: Partial<ServerSupport> = {}): [string, unknown][] {
  return prepareServers(builder, { ...SERVERS, ...limits }).map(({ name, definition }) => [
    name,
    serverEntry(definition),
  ]);
}

/** Copilot also takes a bare `$NAME` for a variable. */
function understands(text: string, field: ServerField): boolean {
  if (/\$[\w{]/.test(replaceReferences(text, ({ fallback = "" }) => fallback))) return false;
  return (field !== "command" && field !== "cwd") || referencesIn(text).length === 0;
}

function serverEntry(server: ServerDefinition) {
  const { transport: type, tools = ["*"], toolTimeoutSeconds: seconds } = server;
  const place =
    server.transport === "stdio"
      ? { command: server.command, args: server.args, env: server.env, cwd: server.cwd }
      : { url: server.url, headers: server.headers };
  return { type, ...place, tools, timeout: seconds && Math.ceil(seconds * 1000) };
}

export function placeLanguageServers(builder: PlanBuilder): void {
  const servers = languageServerEntries(builder);
  if (servers.length > 0) builder.writeJson("plugin/lsp.json", { lspServers: Object.fromEntries(servers) });
}

export function languageServerEntries(builder: PlanBuilder): [string, unknown][] {
  return builder.items.lsp.map((server) => {
    const { command, args, env, extensionToLanguage: fileExtensions, options } = anchorLanguageServer(builder, server);
    builder.deliver(server, "converted", server.alias);
    if (options.settings)
      builder.degrade(
        server,
        "Copilot CLI takes no `settings` for a language server, so the server runs with its defaults",
      );
    return [server.alias, { command, args, env, fileExtensions, initializationOptions: options.initializationOptions }];
  });
}
