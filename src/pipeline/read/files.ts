// A tree's entries as folders and files. Links are resolved against the entries, so no path can lead elsewhere.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Tree } from "../../model/package/tree.ts";

/** `path` is the real one, free of links. */
export interface File {
  type: "file";
  path: string;
  size: number;
}

export interface Folder {
  type: "folder";
  path: string;
  parent?: Folder;
  children: Map<string, File | Folder | Link>;
}

interface Link {
  type: "link";
  target: string;
}

export const MAX_LEVELS = 32;

export function indexTree(tree: Tree): Folder {
  const root: Folder = { type: "folder", path: "", children: new Map() };
  for (const entry of tree.entries) {
    const folders = entry.path.split("/");
    const name = folders.pop() ?? "";
    folders.reduce(ensureFolder, root).children.set(name, entry);
  }
  return root;
}

/** What `path` leads to; `undefined` if it is absent, leaves the package or runs in a circle. */
export function find(start: Folder, path: string): File | Folder | undefined {
  const pending = path.split("/").reverse();
  let current: File | Folder | undefined = start;
  let links = 0;
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    if (current?.type !== "folder") return undefined;
    if (name === "" || name === ".") continue;
    const next: File | Folder | Link | undefined = name === ".." ? current.parent : current.children.get(name);
    if (next?.type !== "link") current = next;
    else if (++links > MAX_LEVELS || next.target.startsWith("/")) return undefined;
    else pending.push(...next.target.split("/").reverse());
  }
  return current;
}

export function findFile(start: Folder, path: string): File | undefined {
  const found = find(start, path);
  return found?.type === "file" ? found : undefined;
}

/** The path of every file, folder and link below `folder`, without following links. */
export function* pathsBelow(folder: Folder): Generator<string> {
  for (const [name, child] of folder.children) {
    yield childPath(folder, name);
    if (child.type === "folder") yield* pathsBelow(child);
  }
}

/** Whether `path` is `folder` or lies below it. */
export function contains(folder: Folder, path: string): boolean {
  return folder.path === "" || `${path}/`.startsWith(`${folder.path}/`);
}

export function childPath(folder: Folder, name: string): string {
  return folder.path ? `${folder.path}/${name}` : name;
}

export function readFile(tree: Tree, file: File): Buffer {
  return readFileSync(join(tree.dir, file.path));
}

function ensureFolder(parent: Folder, name: string): Folder {
  const known = parent.children.get(name);
  if (known?.type === "folder") return known;
  const folder: Folder = { type: "folder", path: childPath(parent, name), parent, children: new Map() };
  parent.children.set(name, folder);
  return folder;
}
