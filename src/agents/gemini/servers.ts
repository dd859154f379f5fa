import type { PlanBuilder } from "../../model/agent/plan.ts";
import type { ServerDefinition } from "../../model/package/items.ts";
import { escapeDollars, hasBareDollar } from "../../pipeline/plan/dollars.ts";
import { prepareServers, type ServerSupport } from "../../pipeline/plan/servers.ts";

/** Gemini drops these from a server's `env`, since they change how a program runs. */
const REFUSED_VARIABLE =
  /^(_?(FORCE_)?NODE_|ELECTRON_|PYTHON(PATH|STARTUP)|RUBY|PERL5|LD_|DYLD_|(BASH_)?ENV$|_?JAVA_|CLASSPATH|DOTNET_|CORECLR_)/i;

const SERVERS: ServerSupport = {
  understands: (text, field, server) =>
    !hasBareDollar(text) &&
    !(field === "env" && "env" in server && Object.keys(server.env).some((name) => REFUSED_VARIABLE.test(name))),
  cwd: true,
  sse: true,
  options: ["oauth", "tools", "excludedTools", "toolTimeoutSeconds"],
  ownKeys: ["authProviderType", "targetAudience", "targetServiceAccount"],
};

export function serverEntries(builder: PlanBuilder): Record<string, unknown> {
  return Object.fromEntries(
    prepareServers(builder, SERVERS).map(({ item, name, definition, inherits, unportable }) => [
      name,
      {
        ...connection(definition, inherits),
        ...unportable,
        includeTools: definition.tools,
        excludeTools: item.tuning?.excludedTools,
        timeout: definition.toolTimeoutSeconds && definition.toolTimeoutSeconds * 1000,
      },
    ]),
  );
}

function connection(server: ServerDefinition, inherits: string[]) {
  if (server.transport === "stdio") {
    // A variable whose name sounds secret reaches a server only if `env` passes it.
    const passed = Object.fromEntries(inherits.map((name) => [name, `\${${name}:-}`]));
    const { command, args, env, cwd } = server;
    return { command: escapeDollars(command), args: args.map(escapeDollars), env: { ...passed, ...env }, cwd };
  }
  const { transport, url, headers, oauth } = server;
  return {
    type: transport,
    url,
    headers,
    oauth: oauth && {
      clientId: oauth.clientId,
      clientSecret: oauth.clientSecret,
      scopes: oauth.scopes,
      redirectUri: oauth.callbackPort && `http://localhost:${oauth.callbackPort}/oauth/callback`,
    },
  };
}
