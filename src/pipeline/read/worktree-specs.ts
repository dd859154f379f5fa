import { compareUtf8 } from "../../base/text.ts";
import { isSpecName, SPEC_FOLDER, type SpecFile } from "../../model/agent/worktree.ts";
import { type Folder, find, findFile } from "./files.ts";

/** In file-name order. */
export function findWorktreeSpecs(root: Folder): SpecFile[] {
  const folder = find(root, SPEC_FOLDER);
  if (folder?.type !== "folder") return [];
  return [...folder.children.keys()]
    .filter(isSpecName)
    .sort(compareUtf8)
    .flatMap((name) => {
      const file = findFile(folder, name);
      return file ? [{ path: `${SPEC_FOLDER}/${name}`, file }] : [];
    });
}
