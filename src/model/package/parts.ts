import type { Item, Origin } from "./items.ts";

/** What a package can hold besides items. Most of it means something to one agent only. The gravest losses come first. */
export const PART_NOUNS = {
  policy: "policy",
  "excluded-tool": "tool exclusion",
  file: "file",
  connector: "hosted connector",
  extension: "extension",
  program: "program",
  library: "npm dependency",
  option: "option",
  setting: "setting",
  workflow: "workflow",
  "output-style": "output style",
  monitor: "monitor",
  channel: "channel",
  theme: "theme",
} as const;
export type PartKind = keyof typeof PART_NOUNS;
export const PART_KINDS = Object.keys(PART_NOUNS) as PartKind[];

export interface Part extends Origin {
  kind: PartKind;
  /** As published, for a part that is a value in a file and not the whole file. */
  value?: unknown;
  /** What it runs or takes over, for a part that needs approval. */
  power?: string;
  /** Why no agent can get it. */
  problem?: string;
  /** The folder that marks it as code for one agent. Only an agent with this `extensionFolder` reports it. */
  extensionFolder?: string;
}

/** A value that a plugin asks its user for. */
export interface PluginOption {
  key: string;
  /** The variable by which the user gives it. */
  variable: string;
  fallback?: string;
  isRequired: boolean;
  /** A value that the user gives it reaches servers and hooks, and never a text or a file. */
  isSecret: boolean;
}

export function isPart(thing: Item | Part): thing is Part {
  return Object.hasOwn(PART_NOUNS, thing.kind);
}
