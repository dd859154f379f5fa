// Files that a package counts on and does not hold.
import { decodeText } from "../../base/text.ts";
import { isLfsPointer } from "../../model/package/lfs-pointer.ts";
import { find, findFile, readFile } from "./files.ts";
import { noteFault, type Reading } from "./reading.ts";

export function noteAbsentFiles(reading: Reading): void {
  const { tree, root } = reading;
  for (const path of submodules(reading).filter((path) => !find(root, path)))
    noteFault(
      reading,
      path,
      "it is a Git submodule, and was not fetched when the package was locked; add the package again, or add that repository",
    );
  for (const entry of tree.entries) {
    if (entry.type === "link") {
      if (!find(root, entry.path)) noteFault(reading, entry.path, "it is a link to nothing");
    } else if (isLfsPointer(entry.size, () => readFile(tree, entry))) {
      noteFault(
        reading,
        entry.path,
        "it is kept in Git LFS, and only its pointer was locked; add the package again where `git lfs` works",
      );
    }
  }
}

function submodules({ tree, root, limits }: Reading): string[] {
  const file = findFile(root, ".gitmodules");
  const text = file && file.size <= limits.configBytes ? decodeText(readFile(tree, file)) : "";
  return [...text.matchAll(/^[ \t]*path[ \t]*=(.*)/gm)].flatMap(
    ([, path = ""]) => path.replaceAll('"', "").trim() || [],
  );
}
