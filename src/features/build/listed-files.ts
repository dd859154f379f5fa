// Files that are held against a list of digests. `install.mjs` carries this code, so it loads no library.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../base/hash.ts";
import { asRecord } from "../../base/values.ts";
import { walkTree } from "../../base/walk.ts";

export const ARTIFACT_MANIFEST = "agentpack.manifest.json";
/** A name becomes a folder, and an argument of an agent's commands. */
export const PLUGIN_NAME = /^[a-z0-9][a-z0-9-]*$/;

export interface ListedFile {
  path: string;
  sha256: string;
  mode: "644" | "755";
}

/** What is below a folder, by `/`-separated path. A link is `other`, and is not followed. */
export type Contents = Map<string, "file" | "other">;

export function isInsidePath(path: string): boolean {
  return !/^[a-z]:|[\\\0]/i.test(path) && path.split("/").every((part) => !["", ".", ".."].includes(part));
}

export function isFileList(value: unknown): value is ListedFile[] {
  return (
    Array.isArray(value) &&
    value
      .map(asRecord)
      .every((file) => typeof file.path === "string" && isInsidePath(file.path) && typeof file.sha256 === "string")
  );
}

export function contentsOf(dir: string, leaveOut: string[] = []): Contents {
  const contents: Contents = new Map();
  walkTree(dir, ({ path, dirent }) => {
    if (leaveOut.includes(path)) return false;
    if (!dirent.isDirectory()) contents.set(path, dirent.isFile() ? "file" : "other");
    return dirent.isDirectory();
  });
  return contents;
}

export function stateOf(dir: string, contents: Contents, file: ListedFile): "intact" | "modified" | "missing" {
  const type = contents.get(file.path);
  if (!type) return "missing";
  return type === "file" && sha256(readFileSync(join(dir, file.path))) === file.sha256 ? "intact" : "modified";
}
