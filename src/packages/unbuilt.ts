import type { PackageContent } from "../model/items.ts";
import { MANIFEST_FILE } from "../model/project.ts";
import type { Tree } from "../model/tree.ts";

/** Whether the package gives nothing because what it lists is absent, as before a publishing step has copied it in. */
export function isUnbuilt(content: PackageContent, { entries }: Tree): boolean {
  const { items, extensions = [], worktreeSpecs = [], requiredPlugins = [], missing } = content;
  const isEmpty = [items, extensions, worktreeSpecs, requiredPlugins].every((parts) => parts.length === 0);
  // With a manifest of ours it may bring other packages. And no branch has a `node_modules`.
  const mayRequireOthers = entries.some(({ path }) => path === MANIFEST_FILE);
  return isEmpty && !mayRequireOthers && missing.some((path) => !path.startsWith("node_modules/"));
}
