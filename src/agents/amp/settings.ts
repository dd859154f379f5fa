// Amp takes one settings file, so ours are spliced into a private copy of the user's. That file may hold secrets:
// a plan knows only where to splice.
import { basename, delimiter, dirname } from "node:path";
import { findNodeAtLocation, type Node, type ParseError, parseTree } from "jsonc-parser";
import type { RedirectedHome, Splice } from "../../model/agent/plan.ts";

export const SETTINGS_VARIABLE = "AMP_SETTINGS_FILE";
const SKILL_PATH = "amp.skills.path";
const ATTRIBUTION = ["amp.git.commit.coauthor.enabled", "amp.git.commit.ampThread.enabled"];

export interface Outline {
  /** Just after the opening brace. Absent if there is none yet. */
  start?: number;
  isEmpty: boolean;
  /** Just before the closing quote of the user's own skill path. */
  skillPathEnd?: number;
  /** The attribution settings that the user has left open. */
  unset: string[];
  servers: string[];
}

export interface Additions {
  skillDir?: string;
  keepAttribution: boolean;
}

/** `undefined` if the text is not fit to be settings. */
export function outlineOf(text = ""): Outline | undefined {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors.length > 0 || (root && root.type !== "object")) return undefined;
  const at = (key: string) => root && findNodeAtLocation(root, [key]);
  const path = at(SKILL_PATH);
  if (path && path.type !== "string") return undefined;
  return {
    start: root && root.offset + 1,
    isEmpty: keysOf(root).length === 0,
    skillPathEnd: path && path.offset + path.length - 1,
    unset: ATTRIBUTION.filter((key) => !at(key)),
    servers: keysOf(at("amp.mcpServers")),
  };
}

export function privateSettings(file: string, outline: Outline, additions: Additions): RedirectedHome | undefined {
  const splices = splicesFor(outline, additions);
  if (splices.length === 0) return undefined;
  const name = basename(file);
  return {
    variable: SETTINGS_VARIABLE,
    points: name,
    real: dirname(file),
    only: [name],
    merged: [name],
    patches: { [name]: splices },
    ours: {},
  };
}

function splicesFor(
  { start, isEmpty, skillPathEnd, unset }: Outline,
  { skillDir, keepAttribution }: Additions,
): Splice[] {
  const entries = [
    ...(skillDir && skillPathEnd === undefined ? [[SKILL_PATH, skillDir]] : []),
    ...(keepAttribution ? [] : unset.map((key) => [key, false])),
  ];
  const object = JSON.stringify(Object.fromEntries(entries));
  const members = start === undefined ? `${object}\n` : object.slice(1, -1) + (isEmpty ? "" : ",");
  return [
    ...(entries.length > 0 ? [{ offset: start ?? 0, length: 0, content: members }] : []),
    ...(skillDir && skillPathEnd !== undefined
      ? [{ offset: skillPathEnd, length: 0, content: JSON.stringify(delimiter + skillDir).slice(1, -1) }]
      : []),
  ];
}

function keysOf(node: Node | undefined): string[] {
  return node?.type === "object" ? (node.children ?? []).map((property) => String(property.children?.[0]?.value)) : [];
}
