// How an agent keeps its own settings and extensions, for `agentpack install <agent>`.
import type { Env } from "../../base/env.ts";
import type { Listing, Place } from "./installer.ts";

export type Values = Record<string, unknown>;

export interface AgentSettings {
  /** The folder of the user's settings. */
  userFolder(place: Place): string;
  /** The folder of a project's, from its root. */
  projectFolder: string;
  /** A settings file of the project that is another agent's, and whose extensions this one loads too. */
  alsoReads?: string;
  /** Files beside the user's settings that follow their template as a whole, until they are edited. */
  wholeFiles?: string[];
  allowsComments?: boolean;
  /** In the order in which their entries are fetched. */
  ownedKeys: OwnedKey[];
  /** The top-level settings that make the agent run something, or let it. */
  commandKeys: string[];
  /** Gives the template with each relative path replaced by `move(path, base)`. The agent reads it from `base`. */
  relocate(template: Values, site: SettingsLocation, move: (path: string, base: string) => string): Values;
  /** The variables that keep it off the network while it lists. */
  offlineEnv: Env;
  /** What it has of these entries. `ask` runs its command and gives what that printed. */
  installed(entries: Entry[], site: SettingsLocation, ask: (args: string[]) => string): Installed[];
  plugins?: PluginRelations;
  /** What the plan should say about applying this template. */
  notes?(template: Values, site: SettingsLocation): string[];
}

/** Where a template is applied. */
export interface SettingsLocation extends Place {
  scope: "user" | "project";
  /** The folder of the settings file. */
  folder: string;
}

/** A key that holds extensions, and that a template decides entirely. */
export interface OwnedKey {
  key: string;
  /** For a list, what makes two entries the same, and what to call one. Without it, the key holds a map. */
  identify?(value: unknown, site: SettingsLocation): { id: string; label: string };
  /** What is wrong with a template's entry, as the end of a sentence. */
  fault(entry: Entry, site: SettingsLocation): string | undefined;
  /** For an entry that is the agent's own business unless the template names it. */
  isIgnored?(entry: Entry): boolean;
  /** For an entry that does not say exactly which code it brings. */
  isUnpinned?(entry: Entry, site: SettingsLocation): boolean;
  /** The arguments that install it. None if there is nothing to install. */
  fetch(entry: Entry, site: SettingsLocation): string[] | undefined;
  /** Its command fails for an entry that the agent already lists. */
  fetchesOnce?: boolean;
}

export interface Ref {
  key: string;
  id: string;
}

export interface Entry extends Ref {
  /** Safe to print. */
  label: string;
  value: unknown;
}

export interface Installed extends Ref {
  /** Why it does not load. */
  problem?: string;
}

export interface PluginRelations {
  /** Whether the agent enables what a plugin requires. If not, the template has to. */
  enablesRequired: boolean;
  /** Known only for a plugin that is on the disk. `all` are the entries beside it. */
  requiredBy(plugin: Entry, site: SettingsLocation, all: Entry[]): Ref[];
  marketplaceOf(plugin: Ref): Ref;
  /** The entry that `install --from` makes. */
  entryOf(listing: Listing): Ref;
}
