export type Severity = "error" | "warning";

/** Every kind of finding, with its usual severity. */
export const RULES = {
  HIDDEN_TEXT: {
    severity: "error",
    summary: "Characters that a model reads and a person does not see",
    remedy: "Remove the characters, or stop using the package",
  },
  DIRECTION_OVERRIDE: {
    severity: "error",
    summary: "Text that is displayed in another order than it is read",
    remedy: "Remove the characters, or stop using the package",
  },
  INVISIBLE_CHARACTER: {
    severity: "warning",
    summary: "An invisible character that no emoji or script needs",
    remedy: "Remove the character, or ask the package's author to",
  },
  DOWNLOAD_AND_RUN: {
    severity: "error",
    summary: "A command runs whatever it downloads",
    remedy: "Put the script in the package, where the lock covers it, or turn the item off in a mode",
  },
  UNPINNED_TOOL: {
    severity: "warning",
    summary: "A hook or inline command runs a registry's package at no exact version",
    remedy: "Name an exact version, as in `npx tool@1.2.3`",
  },
  INLINE_SECRET: {
    severity: "error",
    summary: "A credential is written into a file",
    remedy: "Replace it with a ${VARIABLE} reference, and revoke it if the file was ever shared",
  },
  UNPINNED_SERVER: {
    severity: "warning",
    summary: "The lock does not fix the code that an MCP server runs",
    remedy: "Name an exact version or an image digest, then run `agentpack lock`",
  },
  UNLOCKED_SERVER: {
    severity: "warning",
    summary: "An MCP server has no record in the lock",
    remedy: "Run `agentpack lock`",
  },
  UNLOCKED_DEPENDENCIES: {
    severity: "warning",
    summary: "An MCP server's version is locked, and its dependencies are not",
    remedy: "Start it with `npx`, and run `agentpack update` with npm on PATH",
  },
  INSTALL_SCRIPTS: {
    severity: "warning",
    summary: "An MCP server's npm packages have install scripts",
    remedy: "Take it out of `[mcp] install_scripts`, unless it needs a native addon",
  },
  UNVERIFIED_PACKAGE: {
    severity: "warning",
    summary: "A package has no content hash in the lock",
    remedy: "Run `agentpack lock`",
  },
  MISSING_LICENSE: {
    severity: "warning",
    summary: "A package declares no licence and has no licence file",
    remedy: "Look for terms in its repository, or ask its author to declare a `license`",
  },
} as const satisfies Record<string, { severity: Severity; summary: string; remedy: string }>;

export type Code = keyof typeof RULES;

/** Both count from 1; a column counts UTF-16 units. */
export interface Position {
  line: number;
  column?: number;
}

export interface Place extends Position {
  /** Relative to the project and `/`-separated. A file that only the cache has is `<module>/<path>`. */
  file: string;
  package?: string;
  /** For a file that only the cache has: the line of its package in the lock. */
  lockLine?: number;
}

/** What a check reports. It gives a severity or a remedy only to depart from the rule's. */
export interface Observation extends Place {
  code: Code;
  message: string;
  severity?: Severity;
  remedy?: string;
}

export interface Finding extends Observation {
  severity: Severity;
  remedy: string;
}
