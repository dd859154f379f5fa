// Reads a tool's own file back into a spec. What a file means is what comes out of this.
import { asRecord } from "../../base/values.ts";
import { formatYaml } from "../../base/yaml.ts";
import type { ImportedFields, NativeFile, Preparation, WorktreeTool } from "../../model/agent/worktree.ts";
import { OVERLAY } from "../../model/manifest/selectors.ts";
import { lintSpecs } from "./lint.ts";
import { mergeSpecs } from "./merge.ts";
import { withoutEmpty } from "./native-files.ts";
import { readSpec, type Spec } from "./spec.ts";

export interface Reversed {
  fields: ImportedFields;
  /** What the file says and `fields` do not. */
  lost: string[];
}

export function reverse(tool: WorktreeTool, file: NativeFile, text: string): Reversed {
  const lost: string[] = [];
  const fields = file.read?.(text, (what) => lost.push(what)) ?? {};
  // Nothing is imported that `sync` would then refuse.
  const faults = lintSpecs([specOf(tool, fields)], [tool]).map(({ message }) => `anything, since ${message}`);
  return faults.length > 0 ? { fields: {}, lost: [...lost, ...faults] } : { fields, lost };
}

/** Throws if `text` does not parse. */
export function meansTheSame(tool: WorktreeTool, file: NativeFile, text: string, wanted: Preparation): boolean {
  function canonical(content: string): string | undefined {
    const { fields, lost } = reverse(tool, file, content);
    const { preparation } = mergeSpecs([specOf(tool, { name: wanted.name, ...withoutEmpty(fields) })], tool.id);
    return lost.length > 0 ? undefined : file.write(preparation);
  }
  const written = file.write(wanted);
  const [ours, theirs] = [canonical(written ?? ""), canonical(text)];
  return theirs !== undefined && (theirs === ours || theirs === written);
}

export function specText(tool: WorktreeTool, { own, ...fields }: ImportedFields): string {
  return formatYaml(withoutEmpty({ ...fields, [`x-${tool.id}`]: withoutEmpty(asRecord(own)) }));
}

function specOf(tool: WorktreeTool, fields: ImportedFields): Spec {
  return readSpec({ scope: "overlay", origin: OVERLAY, file: tool.id, text: specText(tool, fields) }, [tool.id]);
}
