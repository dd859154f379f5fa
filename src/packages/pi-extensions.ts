import { unique } from "../base/values.ts";
import type { Extension } from "../model/items.ts";
import { type File, type Folder, find, findFile } from "./files.ts";
import { type Config, declaredPaths, exclusionsOf } from "./manifests.ts";
import type { Reading } from "./reading.ts";

const SCRIPT = /(?<!\.(?:d|test|spec))\.[cm]?[jt]s$/;

/** The entry file of each extension that `package.json` lists for pi. */
export function findPiExtensions(reading: Reading, manifests: Config[]): Extension[] {
  const isExcluded = exclusionsOf(reading, manifests, "piExtensions");
  const files = declaredPaths(reading, manifests, "piExtensions").flatMap(({ path }) => {
    const node = find(reading.root, path);
    const entry = entryOf(node);
    if (entry || node?.type !== "folder") return entry ?? [];
    return [...node.children.keys()].flatMap((name) => entryOf(find(node, name)) ?? []);
  });
  return unique(files).flatMap(({ path }) => (isExcluded(path) ? [] : { agent: "pi", path }));
}

function entryOf(node: File | Folder | undefined): File | undefined {
  if (node?.type === "folder") return findFile(node, "index.ts") ?? findFile(node, "index.js");
  return node && SCRIPT.test(node.path) ? node : undefined;
}
