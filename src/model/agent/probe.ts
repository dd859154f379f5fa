import type { Kind } from "../package/items.ts";

export type ListedKind = Extract<Kind, "skill" | "command" | "subagent">;

/** How to ask an agent what it has loaded, with no account and no model. */
export interface AgentProbe {
  /** The folders of a checkout in which it finds skills, commands and subagents. */
  reads: string[];
  /** Variables that keep it from updating or reporting, and that make it trust the temporary workspace. */
  env?: Record<string, string>;
  /** Files that it needs in its empty home. */
  home?: Record<string, string>;
  /** Of two skills of a name it lists one, and not always the same. */
  picksAtRandom?: boolean;
  /** A text says why this version cannot be asked. */
  listings(version: string | undefined): Listing[] | string;
}

export interface Listing {
  /** They follow the arguments of a launch. */
  args: string[];
  input?: string;
  /** The kinds of which it shows every item, even where the agent takes them for skills. */
  covers: ListedKind[];
  /** It is not complete once a file of a skill or command matches `when`. */
  omits?: { when: RegExp; reason: string };
  /** Gives `undefined` unless all of the output is understood. */
  read(output: string): Listed[] | undefined;
}

export interface Listed {
  kind: ListedKind;
  /** As the agent shows it. */
  name: string;
  path?: string;
}
