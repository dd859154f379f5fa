import type { BuildFinding } from "../../model/agent/build.ts";
import type { Item } from "../../model/package/items.ts";

export type Report = (finding: BuildFinding) => void;

const NOUNS = { mcp: "MCP server", lsp: "language server" };

export function invalidSource(path: string | undefined, message: string, recovery: string): BuildFinding {
  return { code: "BUILD_INVALID_SOURCE", severity: "error", message, path, targets: [], recovery };
}

export function discoveryLeak(path: string, targets: string[], message: string): BuildFinding {
  const recovery = "Give it `targets` that name both, or build these targets into separate folders";
  return { code: "BUILD_DISCOVERY_LEAK", severity: "error", message, path, targets, recovery };
}

/** Such as "the skill `lint` (skills/lint/SKILL.md)". */
export function describeItem({ kind, name, path }: Item): string {
  return `the ${kind === "mcp" || kind === "lsp" ? NOUNS[kind] : kind} \`${name}\` (${path})`;
}

export function hasErrors(findings: BuildFinding[]): boolean {
  return findings.some(({ severity }) => severity === "error");
}
