// Works out, without writing, what `worktree sync` has to do.

import { isSameValue } from "../../base/edit/same-value.ts";
import { ifSound } from "../../base/errors.ts";
import { parseJson } from "../../base/json.ts";
import { compareUtf8 } from "../../base/text.ts";
import type { NativeFile, Preparation, WorktreeTool } from "../../model/agent/worktree.ts";
import { type Claim, NOTHING_OWNED, type OwnedEntries, type PartClaim } from "../../project/owned/claims.ts";
import { type Conflict, type Reconciliation, reconcile } from "../../project/owned/reconcile.ts";
import { valueAt } from "../../project/owned/values.ts";
import { hasImportedSpec } from "./import.ts";
import { mergeSpecs } from "./merge.ts";
import { formatGenerated, type Generated, RECORD_FILE, readGenerated } from "./record.ts";
import { meansTheSame } from "./reverse.ts";
import { readProjectText } from "./sources.ts";
import type { Spec } from "./spec.ts";

export interface Changes extends Omit<Reconciliation, "owned" | "conflicts" | "overruled"> {
  conflicts: (Conflict & { tool: string; isWholeFile: boolean; isImportable: boolean })[];
}

/** The files of `retired` tools go; those of any other tool that is not `enabled` stay as they are. */
export function planChanges(root: string, specs: Spec[], enabled: WorktreeTool[], retired: WorktreeTool[]): Changes {
  const before = readGenerated(root);
  const after: Generated = { ...before };
  const changes: Changes = { root, writes: [], conflicts: [], vacated: [] };
  for (const tool of [...enabled, ...retired]) {
    const { preparation, handOwned } = mergeSpecs(enabled.includes(tool) ? specs : [], tool.id);
    const files = tool.files.filter(({ path }) => !handOwned.includes(path));
    const held = heldOf(before[tool.id], files);
    const { writes, conflicts, vacated, owned } = reconcile(root, held, [
      ...files.flatMap((file) => claimOf(file, preparation)),
      ...(tool.shares?.(preparation) ?? []).filter((part) => !isAdapted(root, tool, part, held)),
    ]);
    changes.writes.push(...writes);
    changes.vacated.push(...vacated);
    for (const conflict of conflicts) {
      const file = files.find(({ path }) => path === conflict.file);
      if (file && isReplaceable(root, tool, file, preparation)) continue;
      const isImportable = file?.read !== undefined && !hasImportedSpec(root, tool);
      changes.conflicts.push({ ...conflict, tool: tool.id, isWholeFile: file !== undefined, isImportable });
    }
    if (owned.files.length + owned.parts.length > 0) after[tool.id] = owned;
    else delete after[tool.id];
  }

  const tools = Object.entries(after).sort(([a], [b]) => compareUtf8(a, b));
  const bytes = tools.length > 0 ? Buffer.from(formatGenerated(Object.fromEntries(tools))) : undefined;
  if (!isSameValue(before, after)) changes.writes.unshift({ file: RECORD_FILE, bytes });
  return changes;
}

/** A record cannot make any other file ours, to be deleted. */
function heldOf(held: OwnedEntries = NOTHING_OWNED, files: NativeFile[]): OwnedEntries {
  return { ...held, files: held.files.filter(({ path }) => files.some((file) => file.path === path)) };
}

function claimOf({ path, write, executable = false }: NativeFile, preparation: Preparation): Claim[] {
  const text = write(preparation);
  return text ? [{ file: path, bytes: Buffer.from(text), executable }] : [];
}

/** The user has an entry of their own that runs our file, say with a longer timeout. Ours would run it twice. */
function isAdapted(root: string, { files }: WorktreeTool, part: PartClaim, held: OwnedEntries): boolean {
  const text = readProjectText(root, part.file);
  if (!("list" in part) || !text?.trim()) return false;
  const list = valueAt(parseJson(text, part.file), part.list);
  const isOurs = (entry: unknown) => held.parts.some((one) => "list" in one && isSameValue(one.value, entry));
  const namesOurFile = (entry: unknown) => files.some(({ path }) => JSON.stringify(entry).includes(path));
  return Array.isArray(list) && list.some((entry) => !isOurs(entry) && namesOurFile(entry));
}

function isReplaceable(root: string, tool: WorktreeTool, file: NativeFile, preparation: Preparation): boolean {
  const [text, wanted] = [readProjectText(root, file.path), file.write(preparation)];
  if (text === undefined || wanted === undefined) return false;
  if (text.replaceAll("\r\n", "\n") === wanted) return true;
  return ifSound(() => meansTheSame(tool, file, text, preparation)) ?? false;
}
