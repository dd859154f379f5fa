// Says which fields no enabled tool will act on.
import { nearest } from "../../base/nearest.ts";
import { isRecord, unique } from "../../base/values.ts";
import type { WorktreeTool } from "../../model/agent/worktree.ts";
import { FIELDS } from "./fields.ts";
import { mergeSpecs, type Setting } from "./merge.ts";
import type { Spec } from "./spec.ts";

interface Use {
  tool: WorktreeTool;
  /** A top-level key, or `<list>.<key>`. */
  field: string;
  isRead: boolean;
}

const RUN_BY_US: Record<string, string> = { setup: "setup", "setup-windows": "setup", cleanup: "cleanup" };

export function notesFor(specs: Spec[], enabled: WorktreeTool[], known: WorktreeTool[]): string[] {
  const merges = enabled.map((tool) => ({ tool, ...mergeSpecs(specs, tool.id) }));
  const uses = merges.flatMap(({ tool, settings }) => settings.flatMap((setting) => usesOf(tool, setting)));
  const unread = uses.filter(({ field }) => !uses.some((use) => use.field === field && use.isRead));
  return unique([
    ...unread.map(({ tool, field }) => `${tool.id}: ${field} has no effect (${hintFor(field, known)})`),
    ...merges.flatMap(({ tool, preparation }) =>
      (tool.notes?.(preparation) ?? []).map((note) => `${tool.id}: ${note}`),
    ),
    ...merges.flatMap(({ tool, handOwned }) =>
      handOwned.map((file) => `${tool.id}: ${file} is hand-owned, and left alone`),
    ),
  ]);
}

function usesOf(tool: WorktreeTool, { key, value, isOwn }: Setting): Use[] {
  const { reads, nativeKeys = [] } = tool;
  if (!Object.hasOwn(FIELDS, key))
    return [{ tool, field: key, isRead: nativeKeys === "any" || (isOwn && nativeKeys.includes(key)) }];
  if (value === false) return [];
  const isRead = reads.includes(key);
  const subfields = (isRead && Array.isArray(value) ? value : [])
    .flatMap((entry) => (isRecord(entry) ? Object.keys(entry) : []))
    .filter((subfield) => subfield !== "name" && subfield !== "command")
    .map((subfield) => `${key}.${subfield}`);
  return [{ tool, field: key, isRead }, ...subfields.map((field) => ({ tool, field, isRead: reads.includes(field) }))];
}

function hintFor(field: string, known: WorktreeTool[]): string {
  if (Object.hasOwn(RUN_BY_US, field)) return `use agentpack worktree ${RUN_BY_US[field]}`;
  const readers = known.filter(({ reads }) => reads.includes(field)).map(({ id }) => id);
  if (readers.length > 0) return `it is for ${readers.join(", ")}`;
  const owner = known.find(({ nativeKeys }) => nativeKeys !== "any" && nativeKeys?.includes(field));
  if (owner) return `it belongs under x-${owner.id}`;
  const meant = nearest(field, unique(known.flatMap(({ reads }) => reads)));
  return meant ? `did you mean ${meant}?` : "no enabled tool has such a key";
}
