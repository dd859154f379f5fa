// Tool lists and permission rules, which packages write in Claude Code's names.
import { unique } from "../../base/values.ts";
import type { Placed } from "../../model/agent/placed.ts";
import type { PlanBuilder } from "../../model/agent/plan.ts";
import type { Subagent } from "../../model/package/items.ts";
import { fillRoots } from "../../model/package/roots.ts";
import { currentToolNames } from "../../runtime/hooks/dialects/claude.ts";
import type { Fence, ToolPattern } from "../../runtime/hooks/table.ts";
import { renameTools, rootsOf } from "./references.ts";
import { neutralToolPrefix } from "./renamings.ts";
import { globPattern } from "./rules.ts";

const READING_TOOLS = [
  "Read",
  "Grep",
  "Glob",
  "LS",
  "NotebookRead",
  "LSP",
  "WebFetch",
  "WebSearch",
  "Skill",
  "TodoWrite",
];
const CHANGING_TOOLS = ["Write", "Edit", "NotebookEdit", "Bash", "Agent"];
const PATH_TOOLS = ["Read", "Edit", "Write", "Glob", "Grep"];

/** `Bash(git diff:*)` is the tool `Bash`, narrowed by the specifier `git diff:*`. */
export function splitToolRule(rule: string): { tool: string; specifier?: string } {
  const [, name = rule, specifier] = /^([^(]+)\((.*)\)$/s.exec(rule.trim()) ?? [];
  const [tool = name] = currentToolNames(name.trim());
  return { tool, specifier: specifier === "*" || specifier === "" ? undefined : specifier };
}

export function compileToolRule(rule: string): ToolPattern {
  const { tool, specifier } = splitToolRule(rule);
  if (specifier === undefined) return { tool };
  if (PATH_TOOLS.includes(tool)) return { tool, subject: globPattern(specifier) };
  const wildcards = (text: string) => text.replace(/[.+?^${}()|[\]\\]/g, "\\$&").replaceAll("*", ".*");
  if (specifier.startsWith("domain:"))
    return { tool, subject: `^\\w+://${wildcards(specifier.slice(7))}(:\\d+)?(/|$)` };
  if (tool !== "Bash")
    return {
      tool,
      subject: `^(${specifier
        .split(",")
        .map((name) => wildcards(name.trim()))
        .join("|")})$`,
    };
  const prefix = /^(.*)[: ]\*$/s.exec(specifier)?.[1];
  return { tool, subject: prefix === undefined ? `^${wildcards(specifier)}$` : `^${wildcards(prefix)}( |$)` };
}

/** What a subagent may and may not use, with `readOnly` worked in and servers under their neutral names. */
export function toolLimits(builder: PlanBuilder, subagent: Placed<Subagent>): { allowed?: string[]; denied: string[] } {
  const neutral = (rule: string) =>
    fillRoots(
      renameTools(rule, subagent, builder, ({ alias }) => neutralToolPrefix(alias)),
      rootsOf(subagent.from),
    );
  const denied = (subagent.disallowedTools ?? []).map(neutral);
  const listed = subagent.tools?.includes("*") ? undefined : subagent.tools?.map(neutral);
  const allowed = subagent.readOnly
    ? (listed ?? READING_TOOLS).filter((rule) => !CHANGING_TOOLS.includes(splitToolRule(rule).tool))
    : listed;
  return { allowed: allowed?.filter((rule) => !denied.includes(rule)), denied };
}

/** For one tool of the agent's that does the work of all of `tools`: one must be granted whole, and none denied. */
export function mayUse(builder: PlanBuilder, subagent: Placed<Subagent>, ...tools: string[]): boolean {
  const { allowed, denied } = toolLimits(builder, subagent);
  const isGranted = !allowed || allowed.some((rule) => tools.includes(rule));
  return isGranted && !denied.some((rule) => tools.includes(splitToolRule(rule).tool));
}

/**
 * The agent's own names for the tools that a subagent may use, or `undefined` for all. `names` maps each neutral
 * tool to the agent's. What cannot be said exactly is left out, so access never widens.
 */
export function translateTools(
  builder: PlanBuilder,
  subagent: Placed<Subagent>,
  names: Record<string, string[]>,
): string[] | undefined {
  const { allowed, denied } = toolLimits(builder, subagent);
  if (!allowed && denied.length === 0) return undefined;
  const ownNames = (tool: string): string[] => {
    const [, server, rest = "*"] = /^mcp__(.+?)(?:__(.+))?$/.exec(tool) ?? [];
    if (server) return [ownToolPrefix(builder, server) + rest];
    return Object.hasOwn(names, tool) ? (names[tool] ?? []) : [];
  };
  const rules = (allowed ?? Object.keys(names)).map(splitToolRule);
  const narrowed = [...rules, ...denied.map(splitToolRule)].filter((rule) => rule.specifier !== undefined);
  if (narrowed.length > 0) {
    builder.degrade(
      subagent,
      `the agent cannot allow only some uses of a tool, so the subagent does not get ${unique(narrowed.map(({ tool }) => tool)).join(", ")}`,
    );
  }
  const forbidden = denied.flatMap((rule) => ownNames(splitToolRule(rule).tool));
  const granted = rules.flatMap(({ tool, specifier }) => (specifier === undefined ? ownNames(tool) : []));
  const unknown = rules.filter(({ tool }) => ownNames(tool).length === 0).map(({ tool }) => tool);
  if (allowed && subagent.tools && unknown.length > 0)
    builder.note(subagent, `the agent has no ${unique(unknown).join(", ")}`);
  return unique(granted).filter((tool) => !forbidden.includes(tool));
}

/** The same limits for the hook engine to enforce. `readsThroughShell` is for an agent with no tool that reads files. */
export function fenceOf(
  builder: PlanBuilder,
  subagent: Placed<Subagent>,
  readsThroughShell: boolean,
): Fence | undefined {
  const { allowed, denied } = toolLimits(builder, subagent);
  if (!allowed && denied.length === 0) return undefined;
  const mayRead =
    !denied.includes("Read") && (!allowed || allowed.some((rule) => ["Read", "Grep", "Glob"].includes(rule)));
  return {
    subagent: builder.names.of(subagent).listed,
    allowed: allowed?.map(compileToolRule),
    denied: denied.map(compileToolRule),
    readsThroughShell: readsThroughShell && mayRead,
  };
}

/** The agent's prefix for the tools of the server that has this neutral name. */
export function ownToolPrefix({ allServers, names, naming }: PlanBuilder, server: string): string {
  const packaged = allServers.find(({ alias }) => alias === server);
  return packaged ? names.toolPrefixOf(packaged) : naming.toolPrefix(server);
}
