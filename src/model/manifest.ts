import { AgentpackError } from "../base/errors.ts";
import type { ServerDefinition } from "./items.ts";
import { type Dependency, readDependency } from "./manifest-dependency.ts";
import { manifestSchemas, type ServerTable } from "./manifest-schema.ts";
import { MANIFEST_FILE } from "./project.ts";
import { basicString, formatKey, keysInFileOrder, parseToml, type Refuse, validate } from "./toml.ts";

export interface Manifest {
  name?: string;
  version: string;
  description?: string;
  /** In file order, which decides who keeps a contested name. */
  dependencies: Dependency[];
  /** Always holds `default`. */
  modes: Map<string, Mode>;
  servers: Map<string, ManifestServer>;
  /** The servers whose npm packages may run install scripts. */
  installScripts: string[];
  worktreeTargets?: string[];
  /** One sentence for each key that was ignored. */
  warnings: string[];
}

export interface Mode {
  base: "all" | "none";
  enable: string[];
  disable: string[];
}

export interface ManifestServer {
  definition: ServerDefinition;
  disabled: boolean;
}

const MANIFEST_VERSION = 1;
const DEFAULT_VERSION = "0.0.1";

export const refuseManifest: Refuse = (problem, hint = `Mend ${MANIFEST_FILE}, then run the command again`) =>
  new AgentpackError("MANIFEST_INVALID", `${MANIFEST_FILE}: ${problem}`, { hint });

export function newManifestText(name: string, version = DEFAULT_VERSION): string {
  return `name = ${basicString(name)}\nversion = ${basicString(version)}\n\n[dependencies]\n`;
}

export function parseManifest(text: string): Manifest {
  const refuse = refuseManifest;
  const document = parseToml(text, refuse);
  refuseNewerFormat(document.manifest_version);

  const warnings: string[] = [];
  const ignore = (problem: string) => warnings.push(`${MANIFEST_FILE}: ${problem}`);
  const schemas = manifestSchemas();
  const file = validate(schemas.manifest, document, {
    refuse,
    onUnknown: (key) => ignore(`unknown key \`${key}\` is ignored`),
  });

  const table = file.dependencies ?? {};
  const dependencies = keysInFileOrder(text, "dependencies", table).map((key) =>
    readDependency(key, table[key], schemas, refuse),
  );
  refuseDuplicates(dependencies);

  const servers = Object.entries(file.mcp?.servers ?? {});
  return {
    name: file.name || undefined,
    version: file.version || DEFAULT_VERSION,
    description: file.description,
    dependencies,
    modes: new Map(Object.entries({ default: {}, ...file.modes }).map(([name, mode]) => [name, readMode(name, mode)])),
    servers: new Map(servers.map(([name, server]) => [name, readServer(name, server, ignore)])),
    installScripts: file.mcp?.install_scripts ?? [],
    worktreeTargets: file.worktree?.targets,
    warnings,
  };
}

function refuseNewerFormat(version: unknown): void {
  if (typeof version !== "number" || version <= MANIFEST_VERSION) return;
  throw refuseManifest(
    `\`manifest_version\` is ${version}, and this agentpack reads ${MANIFEST_VERSION}`,
    "Upgrade agentpack",
  );
}

function refuseDuplicates(dependencies: Dependency[]): void {
  const keys = new Map<string, string>();
  for (const { key, module } of dependencies) {
    const earlier = keys.get(module);
    if (earlier) throw refuseManifest(`\`${earlier}\` and \`${key}\` are the same module`, "Keep one of them");
    keys.set(module, key);
  }
}

function readMode(name: string, { base = "all", enable = [], disable = [] }: Partial<Mode>): Mode {
  if (/^\.{0,2}$|[\s\\/\p{Cc}]/u.test(name)) {
    throw refuseManifest(`\`${formatKey(["modes", name])}\` is no mode name`, "Use a name without spaces or slashes");
  }
  return { base, enable, disable };
}

function readServer(name: string, table: ServerTable, ignore: (problem: string) => void): ManifestServer {
  const key = formatKey(["mcp", "servers", name]);
  const definition = readDefinition(table, (problem) => refuseManifest(`\`${key}\` ${problem}`));
  const misplaced = definition.transport === "stdio" ? ["headers", "oauth"] : ["args", "env", "cwd"];
  for (const field of misplaced.filter((field) => field in table)) {
    ignore(`\`${key}.${field}\` is ignored: it needs \`${definition.transport === "stdio" ? "url" : "command"}\``);
  }
  return { definition, disabled: table.disabled ?? false };
}

function readDefinition(table: ServerTable, invalid: Refuse): ServerDefinition {
  const { type, command, args = [], cwd, url, oauth } = table;
  if (command && url) throw invalid("has both `command` and `url`");
  if (command) {
    if (type && type !== "stdio") throw invalid(`has type "${type}", which needs \`url\` in place of \`command\``);
    return { transport: "stdio", declaredType: type, command, args, env: { ...table.env }, cwd };
  }
  if (!url) throw invalid("needs `command` or `url`");
  if (type === "stdio") throw invalid('has type "stdio", which needs `command` in place of `url`');
  return {
    transport: type ?? "http",
    declaredType: type,
    url,
    headers: { ...table.headers },
    oauth: oauth && {
      clientId: oauth.client_id,
      clientSecret: oauth.client_secret,
      callbackPort: oauth.callback_port,
      scopes: oauth.scopes,
      metadataUrl: oauth.metadata_url,
    },
  };
}
