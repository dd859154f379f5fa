import type { Diagnostic } from "../../model/diagnostic.ts";
import type { Item } from "../../model/package/items.ts";

export type Report = (finding: Diagnostic) => void;

const NOUNS = { mcp: "MCP server", lsp: "language server" };

export function invalidSource(path: string | undefined, message: string, hint?: string): Diagnostic {
  return { code: "BUILD_INVALID_SOURCE", severity: "error", message, location: { file: path }, hint };
}

export function discoveryLeak(path: string, targets: string[], message: string): Diagnostic {
  const hint = "List both in the item's `targets`, or build these targets into separate folders";
  return { code: "BUILD_DISCOVERY_LEAK", severity: "error", message, location: { file: path, targets }, hint };
}

/** Such as "the skill `lint` (skills/lint/SKILL.md)". */
export function describeItem({ kind, name, path }: Item): string {
  return `the ${kind === "mcp" || kind === "lsp" ? NOUNS[kind] : kind} \`${name}\` (${path})`;
}
