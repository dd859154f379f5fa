import { isSameValue } from "../../base/edit/same-value.ts";
import { isRecord } from "../../base/values.ts";
import type { PartClaim } from "./claims.ts";

export function pathOf(part: PartClaim): string[] {
  return "key" in part ? part.key : "list" in part ? part.list : [];
}

export function valueAt(root: unknown, path: string[]): unknown {
  return path.reduce((value, key) => (isRecord(value) && Object.hasOwn(value, key) ? value[key] : undefined), root);
}

export function findIn(root: unknown, part: PartClaim): "ours" | "other" | "absent" {
  const found = valueAt(root, pathOf(part));
  if (found === undefined) return "absent";
  if (!("list" in part)) return isSameValue(found, part.value) ? "ours" : "other";
  if (!Array.isArray(found)) return "other";
  return found.some((entry) => isSameValue(entry, part.value)) ? "ours" : "absent";
}
