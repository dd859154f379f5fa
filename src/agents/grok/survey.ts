import { dirname, join, resolve } from "node:path";
import { asRecord, unique } from "../../base/values.ts";
import { BUNDLE, type PluginIdentity, type Setup, type TrackedReads } from "../../model/agent/agent.ts";
import type { Splice } from "../../model/agent/plan.ts";
import type { Kind } from "../../model/package/items.ts";
import {
  declaredNames,
  fileNames,
  namedIn,
  skillNames,
  unlessEmpty,
  withoutEjected,
} from "../../pipeline/plan/user-items.ts";
import { enablePlugins, listedPlugins, readConfig } from "./config.ts";

export const HOME_VARIABLE = "GROK_HOME";
export const AUTH_VARIABLE = "GROK_AUTH_PATH";
export const CONFIG = "config.toml";

export interface GrokSetup extends Setup {
  home: string;
  authFile: string;
  /** Grok starts no server, whoever brings it, under a name that an untrusted project uses. */
  blocked?: Record<"mcp" | "lsp", string[]>;
  /** What enables our plugins in a copy of the user's configuration. Absent if they cannot be enabled. */
  patch?: Splice[];
  /** Those of our plugins that the user has switched off by name. */
  disabled?: string[];
}

export function surveyGrok(reads: TrackedReads, _kinds: unknown, packages: PluginIdentity[]): GrokSetup {
  const home = resolve(reads.env(HOME_VARIABLE) ?? join(reads.userDir, ".grok"));
  const config = reads.text(join(home, CONFIG)) ?? "";
  const own = [home, join(reads.workspace, ".grok")];
  const ignoresProject = !isTrusted(reads, home);
  // A launch brings what is ejected and would not load.
  const users = (kind: Kind, names: string[]) => (ignoresProject ? withoutEjected(reads, kind, names) : names);
  // Grok reads other agents' folders too.
  const borrowed = (...names: string[]) =>
    [reads.userDir, reads.workspace].flatMap((dir) => names.map((name) => join(dir, name)));
  const folders = (name: string, ...others: string[]) => [...own, ...borrowed(...others)].map((dir) => join(dir, name));
  // Skills and commands share one set of names.
  const named = [
    ...skillNames(reads, ...folders("skills", ".agents", ".claude", ".cursor")),
    ...fileNames(reads, ".md", ...folders("commands", ".agents", ".claude")),
  ];
  const callable = users("skill", users("command", users("rule", named)));
  const serverFiles = [
    join(reads.userDir, ".claude.json"),
    join(reads.workspace, ".mcp.json"),
    ...borrowed(".cursor/mcp.json"),
  ];
  const mcp = [
    ...[config, reads.text(join(reads.workspace, ".grok", CONFIG))].flatMap((text) =>
      Object.keys(asRecord(readConfig(text)?.mcp_servers)),
    ),
    ...serverFiles.flatMap((file) => reads.keys(file, ["mcpServers"])),
  ];
  const lsp = own.flatMap((dir) => reads.keys(join(dir, "lsp.json"), []));
  const plugins = unique([BUNDLE, ...packages.map(({ plugin }) => plugin)]);

  return {
    home,
    ignoresProject,
    blocked: ignoresProject ? { mcp, lsp } : undefined,
    authFile: reads.env(AUTH_VARIABLE) ?? join(home, "auth.json"),
    patch: enablePlugins(config, plugins),
    disabled: unlessEmpty(plugins.filter((plugin) => listedPlugins(config, "disabled").includes(plugin))),
    replaces: unlessEmpty(
      namedIn(
        listedPlugins(config, "enabled"),
        packages.map(({ name, plugin }) => ({ name: name ?? plugin, plugin })),
        join(home, CONFIG),
      ).map(({ name }) => name),
    ),
    taken: {
      skill: callable,
      command: callable,
      subagent: users("subagent", declaredNames(reads, ".md", ...folders("agents"))),
      mcp: users("mcp", mcp),
      lsp: withoutEjected(reads, "lsp", lsp),
    },
  };
}

/** The nearest folder that the user has decided on counts. */
function isTrusted(reads: TrackedReads, home: string): boolean {
  const folders = asRecord(readConfig(reads.text(join(home, "trusted_folders.toml")))?.folders);
  for (let dir = reads.workspace; ; dir = dirname(dir)) {
    if (Object.hasOwn(folders, dir)) return asRecord(folders[dir]).trusted === true;
    if (dirname(dir) === dir) return false;
  }
}
